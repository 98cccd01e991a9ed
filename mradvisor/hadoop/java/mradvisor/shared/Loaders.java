package mradvisor.shared;

import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** Gives a job its code in a JVM other than its driver's. */
public final class Loaders {
  public static void install(Configuration conf, List<String> codeUrls) throws MalformedURLException {
    URL[] urls = new URL[codeUrls.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new URL(codeUrls.get(i));
    }
    conf.setClassLoader(new URLClassLoader(urls, Loaders.class.getClassLoader()));
    Thread.currentThread().setContextClassLoader(conf.getClassLoader());
  }
}
