package mradvisor.wire;

/** A record that travels by itself. The name of its class is its kind. */
public abstract class Message extends Part {
  protected Message(String[] names, Type[] types) {
    super(names, types);
  }
}
