package mradvisor.shared;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reaches the few private members of Hadoop that the shim needs. */
public final class Reflect {
  public static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  public static Object get(Object target, String name) throws ReflectiveOperationException {
    return field(target.getClass(), name).get(target);
  }

  /** Calls the nearest method of that name and number of arguments, whatever its access. */
  public static Object call(Object target, String name, Object... args) throws ReflectiveOperationException {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == args.length) {
          method.setAccessible(true);
          return method.invoke(target, args);
        }
      }
    }
    throw new NoSuchMethodException(name);
  }
}
