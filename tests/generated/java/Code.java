package oracle;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A job's class files. Each loader made from them has its own statics, and runs the static initializers again. */
final class Code {
  private final Map<String, byte[]> classes = new HashMap<>();
  private final String prefix;

  Code(Path folder, String name) throws IOException {
    prefix = name + ".";
    for (File file : folder.resolve(name).toFile().listFiles()) {
      classes.put(prefix + file.getName().replace(".class", ""), Files.readAllBytes(file.toPath()));
    }
  }

  final class Loader extends ClassLoader {
    final List<Class<?>> defined = new ArrayList<>();

    Loader() {
      super(Code.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      byte[] bytes = classes.get(name);
      if (bytes == null) {
        return getParent().loadClass(name);
      }
      Class<?> found = findLoadedClass(name);
      if (found == null) {
        found = defineClass(name, bytes, 0, bytes.length);
        defined.add(found);
      }
      return found;
    }
  }
}
