package restate.extension.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.format.kafka.KafkaFile;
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

  private final Location folder;
  private final String topic;
  private final String tag;
  private final List<String> schemas;
  private final SchemaRegistry registry;
  private final Map<PeriodId, Draft> open = new TreeMap<>();
  private long bytes;

  private static final class Draft {
    private final String name;
    private final Location place;
    private final FSDataOutputStream out;
    private final KafkaFile file;
    private final Map<Integer, long[]> offsets = new TreeMap<>();
    private long records;

    Draft(String name, Location place, FSDataOutputStream out, KafkaFile file) {
      this.name = name;
      this.place = place;
      this.out = out;
      this.file = file;
    }
  }

  LandingBatch(
      Location landing,
      String topic,
      String topicId,
      List<String> schemas,
      SchemaRegistry registry) {
    this.registry = registry;
    this.folder = landing.child(FOLDER);
    this.topic = topic;
    this.tag = "-kafka-" + Checksum.of(topic + " " + topicId).substring(0, 8) + "-";
    this.schemas = schemas;
  }

  static boolean exists(Location landing, KafkaOffsets.File file) {
    return landing.child(FOLDER).child(file.draft()).exists();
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
    if (!exists(landing, file)) {
      throw new Failure(
          ErrorCode.STORAGE_FAILED,
          "Something deletes files in "
              + landing.child(FOLDER)
              + ". No record is lost.\nStop that, and land again.");
    }
  }

  /** Deletes the drafts of batches that the ledger never recorded. */
  static void deleteLeftovers(Run run, Location landing) {
    run.deleteLeftovers(landing.child(FOLDER), any -> true);
  }

  /** Moves files that the ledger has recorded into landing, unless they are already there. */
  static void publish(Location landing, List<KafkaOffsets.File> files) {
    Location folder = landing.child(FOLDER);
    for (KafkaOffsets.File file : files) {
      Location draft = folder.child(file.draft());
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
  void add(PeriodId period, int partition, long offset, long timestamp, byte @Nullable [] value) {
    Optional<WriterSchema> schema = registry.fetchSchemaOf(value);
    Draft draft =
        open.computeIfAbsent(period, key -> begin(period + tag + partition + "-" + offset));
    draft.place.attempt(
        "write",
        () -> {
          draft.file.append(partition, offset, timestamp, value, schema);
          return draft;
        });
    draft.offsets.computeIfAbsent(partition, key -> new long[] {offset, offset})[1] = offset;
    draft.records++;
    bytes += value == null ? 0 : value.length;
  }

  void addEmpty(PeriodId period) {
    open.computeIfAbsent(period, key -> begin(period + tag + "none"));
  }

  /** Syncs the files to durable storage, closes them, and starts the next batch. */
  List<KafkaOffsets.File> finish() {
    List<KafkaOffsets.File> files = new ArrayList<>();
    open.forEach(
        (period, draft) -> {
          draft.place.attempt(
              "write",
              () -> {
                draft.file.finish();
                draft.out.hsync();
                draft.out.close();
                return draft;
              });
          files.add(
              new KafkaOffsets.File(
                  draft.name,
                  draft.place.name(),
                  period,
                  draft.records,
                  draft.offsets.entrySet().stream()
                      .map(
                          of ->
                              new KafkaOffsets.Offsets(
                                  of.getKey(), of.getValue()[0], of.getValue()[1]))
                      .toList()));
        });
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

  private Draft begin(String stem) {
    Location place = folder.child(UUID.randomUUID().toString());
    return place.attempt(
        "create",
        () -> {
          FSDataOutputStream out = place.fileSystem().create(place.path(), false);
          return new Draft(stem + ".avro", place, out, new KafkaFile(out, topic, schemas));
        });
  }
}
