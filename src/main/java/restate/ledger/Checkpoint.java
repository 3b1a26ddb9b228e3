package restate.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.storage.FencedDeleter;
import restate.storage.Json;
import restate.storage.Location;

/**
 * A snapshot of the state after the ledger's first entries, so that a command need not read them
 * all. It is only a cache, and is ignored if it is missing, damaged or in another format.
 */
record Checkpoint(
    Head head, SortedTable periods, RecentPeriods recent, SortedTable files, SortedTable names) {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoint.class);
  private static final String PREFIX = "checkpoint-";
  private static final String NAME = PREFIX + 6;

  /** The state before the first entry. */
  static final Checkpoint EMPTY =
      new Checkpoint(
          Head.EMPTY,
          SortedTable.EMPTY,
          new RecentPeriods(SortedTable.EMPTY, SortedTable.EMPTY),
          SortedTable.EMPTY,
          SortedTable.EMPTY);

  /**
   * The parts of a checkpoint that stay small.
   *
   * @param length how many entries the checkpoint covers
   * @param lastEntry the checksum of the last of them, which ties the checkpoint to this ledger
   * @param intents the entry numbers of the uncommitted intents, by attempt
   */
  record Head(
      long length,
      String lastEntry,
      long lastRun,
      List<Entry.Standing> standing,
      Map<String, Long> intents,
      List<PeriodId> unfinished,
      List<ReadSpec> readSpecs,
      FileIndex.Stored files,
      MaintenanceState maintenance,
      Map<String, JsonNode> extensions,
      List<PeriodId> openRollbacks,
      SettingsHistory.Stored settings,
      ErasureHistory.Stored erasures) {
    static final Head EMPTY =
        new Head(
            0,
            "",
            0,
            List.of(),
            Map.of(),
            List.of(),
            List.of(),
            new FileIndex.Stored(Map.of(), Map.of(), List.of()),
            MaintenanceState.NONE,
            Map.of(),
            List.of(),
            new SettingsHistory.Stored(List.of(), List.of()),
            new ErasureHistory.Stored(List.of(), List.of()));
  }

  /** Writes a checkpoint's sorted tables, one after another. */
  interface Tables {
    void write(DataOutputStream out) throws IOException;
  }

  static Optional<Checkpoint> read(Location folder) {
    Location file = folder.child(NAME);
    try {
      Optional<byte[]> stored = file.readIfExists();
      if (stored.isEmpty()) {
        return Optional.empty();
      }
      ByteBuffer bytes = ByteBuffer.wrap(stored.get());
      int end = bytes.limit() - Integer.BYTES;
      CRC32C sum = new CRC32C();
      sum.update(bytes.array(), 0, Math.max(end, 0));
      if (end < Integer.BYTES || bytes.getInt(end) != (int) sum.getValue()) {
        throw new IOException("its checksum is wrong");
      }
      byte[] head = new byte[bytes.getInt()];
      bytes.get(head);

      return Optional.of(
          new Checkpoint(
              Json.MAPPER.readValue(head, Head.class),
              new SortedTable(bytes),
              new RecentPeriods(new SortedTable(bytes), new SortedTable(bytes)),
              new SortedTable(bytes),
              new SortedTable(bytes)));
    } catch (IOException | Failure e) {
      LOG.debug("Passing over {}", file, e);
      return Optional.empty();
    }
  }

  /** Deletes the checkpoint, and any half-written one. */
  static void delete(Location folder) {
    FencedDeleter.UNLOCKED.deleteDrafts(folder);
    deleteEveryFormat(folder);
  }

  /** Writes a checkpoint. A failure is ignored, because it only makes later commands slower. */
  static void write(Location folder, Supplier<Head> head, Tables tables) {
    try {
      FencedDeleter.UNLOCKED.deleteDrafts(folder);
      Location draft =
          folder.draft(
              file -> {
                CRC32C sum = new CRC32C();
                DataOutputStream out =
                    new DataOutputStream(
                        new BufferedOutputStream(new CheckedOutputStream(file, sum)));
                byte[] json = Json.bytes(head.get());
                out.writeInt(json.length);
                out.write(json);
                tables.write(out);
                out.flush();
                out.writeInt((int) sum.getValue());
                out.flush();
              });
      deleteEveryFormat(folder);
      draft.renameUnlessTaken(folder.child(NAME));
    } catch (Failure e) {
      LOG.debug("No checkpoint this time", e);
    }
  }

  private static void deleteEveryFormat(Location folder) {
    folder.names().stream()
        .filter(name -> name.startsWith(PREFIX))
        .forEach(name -> folder.child(name).delete());
  }
}
