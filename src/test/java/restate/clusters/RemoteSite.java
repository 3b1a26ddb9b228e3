package restate.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import restate.storage.Folders;
import restate.storage.Location;
import restate.testing.CommandResult;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * A pipeline whose landing and state are in a folder of another store, and what it must do there.
 */
record RemoteSite(TestPipeline pipeline, FileSystem store, String root) {
  static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};
  static final String[] ROLLBACK = {"rollback", "--process-time", "2017011200"};

  static final String OWN_FILES =
      "layout: files\npartition-by: [{name: dt, time: yyyy-MM-dd}, event_type]";

  static RemoteSite in(FileSystem store, TestPipeline pipeline) {
    return new RemoteSite(pipeline, store, store.getUri() + "/sites/" + pipeline.table())
        .configure("");
  }

  /**
   * Writes the configuration: the usual columns unless it has its own, the folders and this text.
   */
  @CanIgnoreReturnValue
  RemoteSite configure(String yaml) {
    pipeline.configure(
        (yaml.contains("columns:") ? "" : TestPipeline.COLUMNS)
            + "landing: "
            + root
            + "/landing\nstate: "
            + root
            + "/state\n"
            + yaml);
    return this;
  }

  /** Puts the table into a database of its own in the store. */
  @CanIgnoreReturnValue
  RemoteSite withWarehouse() {
    pipeline.query("CREATE DATABASE db_$T LOCATION '" + root + "/warehouse'");
    pipeline.named("db_" + pipeline.table() + ".events");
    return configure("");
  }

  Path path(String relative) {
    return new Path(root + "/" + relative);
  }

  void write(String relative, byte[] bytes) {
    TestFiles.unchecked(
        () -> {
          try (OutputStream out = store.create(path(relative))) {
            out.write(bytes);
          }
          return relative;
        });
  }

  @CanIgnoreReturnValue
  List<Event> land(int index, List<Event> events) {
    write("landing/" + Event.period(index) + "-1.txt", Event.tsv(events).getBytes(UTF_8));
    return events;
  }

  /** Lists the files below a folder, without hidden ones. */
  List<Path> files(String relative) {
    return Folders.tree(new Location(store, path(relative))).stream()
        .filter(entry -> !entry.isFolder() && !entry.name().matches("[._].*"))
        .map(entry -> entry.location().path())
        .toList();
  }

  /** Loads two periods, adds a straggler, corrects a period and rolls that back. */
  @CanIgnoreReturnValue
  Map<Integer, List<Event>> loadReprocessAndRollBack() {
    List<Event> first = land(0, Event.of(0, 9, 1, 2, 3));
    List<Event> other = land(1, Event.of(1, 5, 2));
    pipeline.ok("load");
    List<Event> late = Event.of(1, 2, 2, 7);
    write("landing/" + Event.period(1) + "-2.txt", Event.tsv(late).getBytes(UTF_8));
    pipeline.ok("load");
    List<Event> fixed = land(0, Event.of(0, 4, 1, 4));
    pipeline.ok(REPROCESS);
    pipeline.expect(Map.of(0, fixed, 1, Event.both(other, late)));
    pipeline.ok(ROLLBACK);
    Map<Integer, List<Event>> table = Map.of(0, first, 1, Event.both(other, late));
    pipeline.expect(table);
    return table;
  }

  /** Takes a table of {@link #OWN_FILES} through corrections before and after a compaction. */
  void mergeAndReplace(String tableFolder) {
    Map<Integer, List<Event>> table = new HashMap<>(loadReprocessAndRollBack());
    pipeline.ok("compact", "--all");
    assertThat(files(tableFolder)).hasSameSizeAs(pipeline.partitions());
    table.put(0, land(0, Event.of(0, 5, 0, 2)));
    pipeline.ok(REPROCESS);
    pipeline.query("MSCK REPAIR TABLE $T SYNC PARTITIONS");
    pipeline.expect(table);
    assertThat(pipeline.rowCountStatistic()).isEqualTo(12);
    eraseOneDevice(table);
  }

  /** Returns the configuration that {@link #useEveryFeature} needs. */
  String everyFeature() {
    return "\nsource: {archive: move}\nretention: {table: 3h}\nwatermark: {delay: 0s}\ndelta: {location: "
        + path("lake")
        + "}\nrollups: {hourly: {window: fixed 1h, measures: {n: count(*)}}}\n";
  }

  /** Takes a table with a rollup and a Delta copy through corrections, compaction and expiry. */
  void useEveryFeature(String way, boolean compacts) {
    boolean acid = way.contains("acid");
    Map<Integer, List<Event>> table = new HashMap<>(loadReprocessAndRollBack());
    // The direct route has the straggler's file to merge, and spares files that came after a
    // commit.
    if (!acid && !way.contains("direct")) {
      scatterOnePartition(table.get(0).get(1));
    }
    if (compacts) {
      assertThat(pipeline.ok("compact", "--wait", "4m").json().get("partitions")).isNotEmpty();
      pipeline.expect(table);
    }
    pipeline.ok("expire");
    table.replaceAll(
        (index, events) ->
            events.stream().filter(event -> event.hour().compareTo("2017011122") >= 0).toList());
    pipeline.expect(table);
    pipeline.ok("verify", "--deep");
    assertThat(pipeline.query("SELECT sum(n) AS n FROM $T_hourly").at("/0/n").asInt())
        .isEqualTo(16);
    if (!acid) {
      assertThat(files("warehouse/events")).hasSameSizeAs(pipeline.partitions());
    }
    eraseOneDevice(table, !compacts);
  }

  /** Returns a device of the table whose name is not the start of another's. */
  static String someDevice(Map<Integer, List<Event>> table) {
    return Collections.max(Lists.transform(table.get(1), Event::device));
  }

  /**
   * Erases {@link #someDevice}, and returns the command's result. In the site's folder, the device
   * may stay only where the receipt says so.
   */
  @CanIgnoreReturnValue
  CommandResult eraseOneDevice(Map<Integer, List<Event>> table) {
    return eraseOneDevice(table, false);
  }

  /** The old files of an acid table remain if its server never compacts. */
  @CanIgnoreReturnValue
  private CommandResult eraseOneDevice(Map<Integer, List<Event>> table, boolean oldFilesRemain) {
    String device = someDevice(table);
    assertThat(filesWith(device, path("state"))).isNotEmpty();
    String[] erase = {"erase", "--column", "device_id", "--value", device, "--reason", "test"};
    String[] wait = {"--wait", oldFilesRemain ? "1s" : "4m"};
    CommandResult result =
        pipeline.json(ObjectArrays.concat(erase, wait, String.class)).exits(oldFilesRemain ? 6 : 0);
    pipeline.expect(
        Maps.transformValues(
            table,
            events -> events.stream().filter(event -> !event.device().equals(device)).toList()));
    pipeline.ok("verify", "--deep");
    JsonNode receipt = result.json().get("erasure");
    List<String> inLanding =
        receipt.get("landing_files").valueStream().map(name -> "landing/" + name.asText()).toList();
    assertThat(receipt.get("remains").toString().contains("files of the acid table"))
        .isEqualTo(oldFilesRemain);
    assertThat(filesWith(device, new Path(root)))
        .filteredOn(file -> !(oldFilesRemain && file.startsWith("warehouse/")))
        .containsExactlyInAnyOrderElementsOf(inLanding);
    return result;
  }

  /** Copies a folder of the store to the disk, and returns the files there that have the text. */
  List<String> filesWith(String text, Path folder) {
    java.nio.file.Path copy = SharedHive.newFolder("copy-").resolve("files");
    TestFiles.unchecked(
        () -> {
          store.copyToLocalFile(false, folder, new Path(copy.toUri()), true);
          return copy;
        });
    return DecodedFiles.with(text, copy).stream()
        .map(file -> copy.relativize(file).toString())
        .toList();
  }

  /** Has Hive write the partition of this event, which is from 22:00, again as two files. */
  private void scatterOnePartition(Event event) {
    String partition =
        " $T PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='22', process_time='2017011200') SELECT * FROM $T_copy WHERE play_time_ms ";
    pipeline.query(
        "CREATE TABLE $T_copy AS SELECT device_id, event_type, event_time, play_time_ms, buffer_time_ms FROM $T WHERE event_hour = '22' AND process_time = '2017011200'");
    pipeline.query("INSERT OVERWRITE TABLE" + partition + "= " + event.play());
    pipeline.query("INSERT INTO TABLE" + partition + "<> " + event.play());
  }
}
