package mradvisor.probe;

import java.util.ArrayList;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import mradvisor.messages.LapReport;
import mradvisor.messages.PieceRead;
import mradvisor.messages.Role;
import mradvisor.messages.Spill;
import mradvisor.messages.SpillWrite;
import mradvisor.messages.Tapped;
import mradvisor.messages.TaskWork;
import mradvisor.messages.Weighing;

/** Gathers what the threads of one lap observe. */
final class Notes {
  /** Those of the lap in progress. Hadoop makes our sorter, buffer and reducers, so they cannot be handed any. */
  static volatile Notes current;

  final Queue<TaskWork> maps = new ConcurrentLinkedQueue<>();
  final Queue<TaskWork> reduces = new ConcurrentLinkedQueue<>();
  final Queue<PieceRead> reads = new ConcurrentLinkedQueue<>();
  final Queue<Spill> spills = new ConcurrentLinkedQueue<>();
  final Queue<SpillWrite> writes = new ConcurrentLinkedQueue<>();
  final Queue<Tapped> taps = new ConcurrentLinkedQueue<>();
  final Queue<Weighing> weighings = new ConcurrentLinkedQueue<>();

  boolean hasWeighed(Role role) {
    for (Weighing weighing : weighings) {
      if (weighing.role() == role) {
        return true;
      }
    }
    return false;
  }

  /** Copies the notes, since a thread that a task left behind may add to them while the report is sent. */
  LapReport report() {
    return new LapReport()
        .maps(new ArrayList<>(maps))
        .reduces(new ArrayList<>(reduces))
        .reads(new ArrayList<>(reads))
        .spills(new ArrayList<>(spills))
        .writes(new ArrayList<>(writes))
        .taps(new ArrayList<>(taps))
        .weighings(new ArrayList<>(weighings));
  }
}
