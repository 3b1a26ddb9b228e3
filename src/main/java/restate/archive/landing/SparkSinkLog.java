package restate.archive.landing;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import java.io.BufferedReader;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collection;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.storage.Json;
import restate.storage.Location;

/**
 * The log in which Spark's streaming file sink commits its files. A file below the log's folder
 * that it does not list is still being written, or was left by a failed batch whose rows are
 * written again.
 *
 * <p>Each batch is a file named for its number, with a version line and then a line of JSON for
 * each data file. A batch named {@code N.compact} repeats all those before it.
 */
public final class SparkSinkLog {
  public static final String NAME = "_spark_metadata";

  private static final Pattern BATCH = Pattern.compile("([0-9]{1,18})(\\.compact)?");

  private final Location folder;

  /** Takes the folder that holds the log. */
  public SparkSinkLog(Location sink) {
    this.folder = sink.child(NAME);
  }

  /** Returns the log of the sink of which this folder is a {@code key=value} partition, if any. */
  public static Optional<SparkSinkLog> above(Location partition) {
    for (Location at = partition; at.name().contains("="); at = at.parent()) {
      if (at.parent().child(NAME).exists()) {
        return Optional.of(new SparkSinkLog(at.parent()));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns those of the files that the log does not list, or fails if the log is not whole.
   *
   * @param paths relative to the sink or to one of its partitions. The log has absolute paths,
   *     whose beginnings are not compared, since the folder may have been moved.
   */
  public Set<String> uncommitted(Collection<String> paths) {
    Set<String> uncommitted = new HashSet<>(paths);
    if (paths.isEmpty()) {
      return uncommitted;
    }
    Multimap<String, String> byName = HashMultimap.create();
    paths.forEach(path -> byName.put(name(path), path));
    BiConsumer<String, Boolean> visitor =
        (listed, added) ->
            byName.get(name(listed)).stream()
                .filter(path -> listed.endsWith("/" + path))
                .forEach(added ? uncommitted::remove : uncommitted::add);
    batches().forEach(batch -> read(batch, visitor));
    return uncommitted;
  }

  /** Returns the last compacted batch and those after it, in order. */
  private Collection<Location> batches() {
    NavigableMap<Long, Location> batches = new TreeMap<>();
    long first = 0;
    for (String name : folder.names()) {
      Matcher batch = BATCH.matcher(name);
      if (batch.matches() && batch.group(2) != null) {
        batches.put(Long.valueOf(batch.group(1)), folder.child(name));
        first = Math.max(first, Long.parseLong(batch.group(1)));
      } else if (batch.matches()) {
        batches.putIfAbsent(Long.valueOf(batch.group(1)), folder.child(name));
      }
    }
    for (long number = first; !batches.isEmpty() && number < batches.lastKey(); number++) {
      if (!batches.containsKey(number)) {
        throw unusable("batch " + number + " is missing");
      }
    }
    return batches.tailMap(first).values();
  }

  /** Visits each path of a batch, with false if the batch takes that file back. */
  private void read(Location batch, BiConsumer<String, Boolean> visitor) {
    batch.perform(
        "read",
        () -> {
          try (BufferedReader lines = batch.openText()) {
            if (!"v1".equals(lines.readLine())) {
              throw unusable("batch " + batch.name() + " does not begin with v1");
            }
            for (String line; (line = lines.readLine()) != null; ) {
              if (!line.isBlank()) {
                JsonNode file = Json.MAPPER.readTree(line);
                visitor.accept(
                    decode(file.path("path").asText()),
                    !file.path("action").asText().equals("delete"));
              }
            }
          } catch (JsonProcessingException e) {
            throw unusable("batch " + batch.name() + " is damaged");
          }
        });
  }

  private Failure unusable(String fault) {
    return new Failure(
        ErrorCode.INPUT_REFUSED,
        "Cannot tell which files Spark has committed: in "
            + Wording.printable(folder.toString())
            + ", "
            + fault
            + ".\nRestore that log. Or remove the files of failed batches, and then the log.");
  }

  private static String decode(String uri) {
    try {
      return Objects.requireNonNullElse(new URI(uri).getPath(), uri);
    } catch (URISyntaxException notEncoded) {
      return uri;
    }
  }

  private static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
