package restate.extension.kafka;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.format.kafka.KafkaFile;
import restate.format.kafka.SchemaId;
import restate.format.kafka.WriterSchema;
import restate.model.PeriodId;
import restate.storage.Checksum;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * One batch of landing files, one for each period. They stay as drafts in a hidden folder until the
 * ledger has recorded them.
 */
final class LandingBatch implements AutoCloseable {
  private static final String FOLDER = ".restate-land";

  // Batches are limited because a crash repeats one, and each file in one is open and buffered.
  private static final long MOST_BYTES = Long.getLong("restate.land.batch-bytes", 1L << 30);
  private static final int MOST_FILES = 256;

  private final Location landing;
  private final Topic topic;
  private final String tag;
  private final List<String> schemas;
  private final SchemaRegistry registry;
  private final Map<PeriodId, Draft> open = new TreeMap<>();
  private long bytes;

  /** One period's file, while it is being written. */
  private final class Draft {
    private final String name;
    private final Location place = landing.child(FOLDER).child(UUID.randomUUID().toString());
    private final FSDataOutputStream out;
    private final KafkaFile file;
    private final Map<Integer, long[]> firstAndLast = new TreeMap<>();
    private long records;

    Draft(String stem) {
      name = stem + ".avro";
      out = place.attempt("create", () -> place.fileSystem().create(place.path(), false));
      file =
          place.attempt(
              "create", () -> new KafkaFile(out, topic.name(), topic.mayBeCompacted(), schemas));
    }

    KafkaOffsets.File finish(PeriodId period) throws IOException {
      file.finish();
      out.hsync();
      out.close();
      List<KafkaOffsets.Offsets> offsets = new ArrayList<>();
      firstAndLast.forEach(
          (partition, ends) -> offsets.add(new KafkaOffsets.Offsets(partition, ends[0], ends[1])));
      return new KafkaOffsets.File(name, place.name(), period, records, offsets);
    }
  }

  LandingBatch(Location landing, Topic topic, List<String> schemas, SchemaRegistry registry) {
    this.landing = landing;
    this.topic = topic;
    this.tag = "-kafka-" + Checksum.of(topic.name() + " " + topic.id()).substring(0, 8) + "-";
    this.schemas = schemas;
    this.registry = registry;
  }

  static Location draftOf(Location landing, KafkaOffsets.File file) {
    return landing.child(FOLDER).child(file.draft());
  }

  /** Fails unless the draft exists and its name is free. Call it before recording the file. */
  static void checkReady(Location landing, KafkaOffsets.File file) {
    if (landing.child(file.name()).exists()) {
      throw new Failure(
          ErrorCode.WRONG_LEDGER,
          "Landing has "
              + file.name()
              + " already, so its records would land twice.\nLand again with a later --start.");
    }
    if (!draftOf(landing, file).exists()) {
      throw new Failure(
          ErrorCode.STORAGE_FAILED,
          "Something deletes files in "
              + landing.child(FOLDER)
              + ". No record is lost.\nStop that, and land again.");
    }
  }

  /** Publishes the last batch that the ledger recorded, and deletes the drafts of any later one. */
  static void recover(Run run, Location landing) {
    run.unlessDryRun(
        () -> {
          landing.makeFolder();
          KafkaOffsets.of(run.ledger()).ifPresent(offsets -> publish(landing, offsets.last()));
        });
    run.deleteLeftovers(landing.child(FOLDER), any -> true);
  }

  /** Moves files that the ledger has recorded into landing, unless they are already there. */
  static void publish(Location landing, List<KafkaOffsets.File> files) {
    for (KafkaOffsets.File file : files) {
      Location draft = draftOf(landing, file);
      Location place = landing.child(file.name());
      // On a store that renames by copying, a crash can leave both.
      if (draft.exists()
          && !draft.renameUnlessTaken(place)
          && !draft.stat().map(FileEntry::size).equals(place.stat().map(FileEntry::size))) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            place
                + " is in the way of records that have been read.\nMove it out of landing, and land again.");
      }
    }
  }

  boolean isFull() {
    return bytes >= MOST_BYTES || open.size() >= MOST_FILES;
  }

  /**
   * Adds a record to its period's file. A file is named after its first record, which is unique.
   */
  void add(PeriodId period, ConsumerRecord<byte[], byte[]> record) {
    int partition = record.partition();
    long offset = record.offset();
    byte[] value = record.value();
    Header named = record.headers().lastHeader(SchemaId.HEADER);
    byte[] header = named == null ? null : named.value();
    Optional<WriterSchema> schema = SchemaId.of(header, value).flatMap(registry::fetchSchema);
    Draft draft =
        open.computeIfAbsent(period, key -> new Draft(period + tag + partition + "-" + offset));
    draft.place.attempt(
        "write",
        () -> {
          draft.file.append(partition, offset, record.timestamp(), header, value, schema);
          return draft;
        });
    draft.firstAndLast.computeIfAbsent(partition, key -> new long[] {offset, offset})[1] = offset;
    draft.records++;
    bytes += value == null ? 0 : value.length;
  }

  void addEmpty(PeriodId period) {
    open.computeIfAbsent(period, key -> new Draft(period + tag + "none"));
  }

  /** Syncs the files to durable storage, closes them, and starts the next batch. */
  List<KafkaOffsets.File> finish() {
    List<KafkaOffsets.File> files = new ArrayList<>();
    open.forEach(
        (period, draft) -> files.add(draft.place.attempt("write", () -> draft.finish(period))));
    open.clear();
    bytes = 0;
    return files;
  }

  @Override
  public void close() {
    for (Draft draft : open.values()) {
      IOUtils.closeQuietly(draft.out);
      draft.place.deleteQuietly();
    }
  }
}
