package mradvisor.probe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import mradvisor.messages.SampledKeys;
import mradvisor.messages.TakeKeys;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Gathers the keys that mappers emit, and puts them in the job's order. Of too many, it keeps some by chance. */
final class Keys extends RecordWriter<Object, Object> {
  private final DataOutputBuffer pair = new DataOutputBuffer();
  private final Serializer<Object> keys;
  private final Serializer<Object> values;
  private final RawComparator<?> order;
  private final TakeKeys request;
  private final List<Emitted> all = new ArrayList<>();
  /** Every second key would be of one kind, if the mapper emits two kinds in turn. */
  private final Random chance = new Random(0);

  private List<Emitted> ofPiece = new ArrayList<>();
  private double pieceWeight;
  private long keptBytes;
  private long oneIn = 1;

  private static final class Emitted {
    final byte[] key;
    final int pairBytes;
    /** How many pairs it stands for. */
    double weight;

    Emitted(byte[] key, int pairBytes) {
      this.key = key;
      this.pairBytes = pairBytes;
    }
  }

  @SuppressWarnings("unchecked")
  Keys(JobConf conf, TakeKeys request) throws IOException {
    this.request = request;
    order = conf.getOutputKeyComparator();
    SerializationFactory factory = new SerializationFactory(conf);
    keys = factory.getSerializer((Class<Object>) conf.getMapOutputKeyClass());
    values = factory.getSerializer((Class<Object>) conf.getMapOutputValueClass());
    keys.open(pair);
    values.open(pair);
  }

  synchronized void beginPiece(int number) {
    endPiece();
    pieceWeight = request.weights().get(number);
  }

  private void endPiece() {
    for (Emitted kept : ofPiece) {
      kept.weight = pieceWeight * oneIn;
    }
    all.addAll(ofPiece);
    ofPiece = new ArrayList<>();
    keptBytes = 0;
    oneIn = 1;
  }

  @Override
  public synchronized void write(Object key, Object value) throws IOException {
    if (chance.nextDouble() * oneIn >= 1) {
      return;
    }
    pair.reset();
    keys.serialize(key);
    byte[] keyBytes = Arrays.copyOf(pair.getData(), pair.getLength());
    values.serialize(value);
    ofPiece.add(new Emitted(keyBytes, pair.getLength()));
    keptBytes += keyBytes.length;
    if (ofPiece.size() > request.keysPerPiece() || ofPiece.size() > 1 && keptBytes > request.keyBytesPerPiece()) {
      thin();
    }
  }

  private void thin() {
    List<Emitted> half = new ArrayList<>();
    keptBytes = 0;
    for (Emitted kept : ofPiece) {
      if (chance.nextBoolean()) {
        half.add(kept);
        keptBytes += kept.key.length;
      }
    }
    ofPiece = half;
    oneIn *= 2;
  }

  synchronized SampledKeys sorted() {
    endPiece();
    all.sort(this::compare);
    List<byte[]> distinct = new ArrayList<>();
    List<Double> pairs = new ArrayList<>();
    List<Double> bytes = new ArrayList<>();
    for (int first = 0, next = 0; first < all.size(); first = next) {
      double pairsOfKey = 0;
      double bytesOfKey = 0;
      do {
        pairsOfKey += all.get(next).weight;
        bytesOfKey += all.get(next).weight * all.get(next).pairBytes;
      } while (++next < all.size() && compare(all.get(first), all.get(next)) == 0);
      distinct.add(all.get(first).key);
      pairs.add(pairsOfKey);
      bytes.add(bytesOfKey);
    }
    return new SampledKeys().keys(distinct).pairs(pairs).pairBytes(bytes);
  }

  private int compare(Emitted one, Emitted other) {
    return order.compare(one.key, 0, one.key.length, other.key, 0, other.key.length);
  }

  @Override
  public void close(TaskAttemptContext task) {}
}
