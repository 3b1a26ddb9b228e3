package restate.read;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.ledger.Duplicates;
import restate.ledger.Version;
import restate.model.ReadSpec;

/** Works out the version that reading all of a period's files would give, from two parts. */
final class VersionSum {
  private VersionSum() {}

  /**
   * Returns the version with the files of both.
   *
   * @param added the version of further files alone. Its rejects and its duplicates, but for their
   *     hours, are already those of the whole period.
   */
  static Version of(Version kept, Version added) {
    SortedMap<Version.SourceFile, ReadSpec> all =
        new TreeMap<>(Comparator.comparing(Version.SourceFile::name));
    for (Version part : List.of(kept, added)) {
      part.files().forEach(file -> all.put(file, part.readSpecOf(file)));
    }
    List<ReadSpec> readSpecs = all.values().stream().distinct().toList();
    List<Version.SourceFile> files = new ArrayList<>();
    all.forEach((file, readSpec) -> files.add(withReadSpec(file, readSpecs.indexOf(readSpec))));

    return new Version(
        added.processTime(),
        added.number(),
        added.kind(),
        added.restores(),
        readSpecs,
        List.copyOf(files),
        sum(kept.hours(), added.hours()),
        added.rejected(),
        added.rejects(),
        Stream.of(kept, added)
            .flatMap(part -> Stream.ofNullable(part.newestEvent()))
            .max(Comparator.naturalOrder())
            .orElse(null),
        kept.dropped() + added.dropped(),
        sum(kept.duplicates(), added.duplicates()),
        sum(requireNonNull(kept.nulls()), requireNonNull(added.nulls())));
  }

  private static Version.SourceFile withReadSpec(Version.SourceFile file, int index) {
    return new Version.SourceFile(
        file.name(),
        file.sha256(),
        file.size(),
        file.inLanding(),
        index,
        file.records(),
        file.dialect(),
        file.erased(),
        file.origin());
  }

  private static @Nullable Duplicates sum(@Nullable Duplicates kept, @Nullable Duplicates added) {
    return kept == null || added == null
        ? added
        : added.withHours(sum(kept.hours(), added.hours()));
  }

  private static <K> SortedMap<K, Long> sum(Map<K, Long> one, Map<K, Long> other) {
    SortedMap<K, Long> counts = new TreeMap<>(one);
    other.forEach((key, count) -> counts.merge(key, count, Long::sum));
    return counts;
  }
}
