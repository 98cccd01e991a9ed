package oracle;

import java.text.SimpleDateFormat;
import java.util.BitSet;
import java.util.GregorianCalendar;

/** What a job's twin calls before each statement and in each condition. */
public final class Steps {
  static final BitSet REACHED = new BitSet();
  private static final int IN_LIBRARY = 0;

  private Steps() {}

  public static void at(int mark) {
    REACHED.set(mark);
    Turns.offer(mark);
  }

  /** Notes the mark for a condition that holds, and the next mark for one that does not. */
  public static boolean test(int mark, boolean holds) {
    REACHED.set(holds ? mark : mark + 1);
    return holds;
  }

  /** Lets another task run between a format's filling of its calendar and its reading of it. */
  @SuppressWarnings("serial")
  public static SimpleDateFormat dateFormat(String pattern) {
    SimpleDateFormat format = new SimpleDateFormat(pattern);
    format.setCalendar(new GregorianCalendar() {
      @Override
      public int get(int field) {
        Turns.offer(IN_LIBRARY);
        return super.get(field);
      }
    });
    return format;
  }
}
