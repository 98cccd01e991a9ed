package mradvisor.wire;

import java.io.IOException;

/** A message did not fit the schema, or was not of a kind that was expected. The channel can still be used. */
public final class WireException extends IOException {
  private static final long serialVersionUID = 1;

  WireException(String reason) {
    super(reason);
  }
}
