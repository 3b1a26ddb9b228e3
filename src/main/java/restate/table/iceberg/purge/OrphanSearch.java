package restate.table.iceberg.purge;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.Workers;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.table.iceberg.commit.FileKeys;
import restate.table.iceberg.scan.OwnFiles;

/** Finds the {@link Orphans} of a table. No attempt of restate's may still be able to commit. */
final class OrphanSearch {
  private static final Pattern OWN_MANIFEST = Pattern.compile("restate-\\w+-.*\\.avro");

  /** The age from which Iceberg's own tools take it that no writer will commit a file. */
  private static final Duration ABANDONED = Duration.ofDays(3);

  private final BaseTable table;
  private final FileSearch search;
  private final TableListing listing;
  private final MetadataFiles metadata;
  private final FileKeys keys = new FileKeys();

  /** The listing must be older than the table's state, so that it has no file of a later commit. */
  OrphanSearch(TableListing listing, BaseTable table, FileSearch search) {
    this.table = table;
    this.search = search;
    this.listing = listing;
    this.metadata =
        new MetadataFiles(
            table, search, Lists.newArrayList(Iterables.concat(listing.own(), listing.other())));
  }

  /**
   * Searches each file that no snapshot needs.
   *
   * @param known files that the table has had, wherever they are
   */
  Orphans find(HistorySearch history, Set<String> known, Instant now) {
    Set<String> formerUris = Sets.union(known, metadata.formerFiles());
    Set<String> former = formerUris.stream().map(keys::of).collect(toSet());
    List<FileEntry> trash = TableListing.inTrash(table);
    Collection<FileEntry> entries = unneeded(history.needed(), formerUris, trash);
    List<FileEntry> files =
        entries.stream().filter(entry -> !entry.isFolder() && !Orphans.isChecksum(entry)).toList();
    Set<FileEntry> exclusive = new HashSet<>(metadata.isFolderShared() ? List.of() : listing.own());
    Set<FileEntry> trashed = Set.copyOf(trash);
    Orphans found = new Orphans(new ArrayList<>(), new ArrayList<>(), namedFolders(entries));
    Iterator<FileSearch.Verdict> verdicts = Workers.map(files, this::verdictOf).iterator();
    for (FileEntry file : files) {
      FileSearch.Verdict verdict = verdicts.next();

      boolean isDeletable =
          former.contains(keys.of(file.location()))
              || metadata.isSuperseded(file.location())
              || (exclusive.contains(file) && (isAbandoned(file, verdict, now) || isRestates(file)))
              || (trashed.contains(file) && isRestates(file));
      if (verdict.mayHaveValue() || (isDeletable && verdict == FileSearch.Verdict.MAY_HAVE_PART)) {
        (isDeletable ? found.deletable() : found.doubtful()).add(file.location());
      }
    }
    return found;
  }

  /** Returns what is listed, in the trash or was the table's, and that the table does not need. */
  private Collection<FileEntry> unneeded(
      Set<String> needed, Set<String> former, List<FileEntry> trash) {
    Map<String, FileEntry> entries = new LinkedHashMap<>();
    Iterables.concat(listing.own(), listing.other(), trash)
        .forEach(entry -> entries.put(keys.of(entry.location()), entry));
    for (String uri : Sets.difference(former, needed)) {
      Location file = StorageFileIO.open(table, uri);
      if (!entries.containsKey(keys.of(file))) {
        file.stat().ifPresent(entry -> entries.put(keys.of(file), entry));
      }
    }
    Stream<String> current = Stream.ofNullable(table.operations().current().metadataFileLocation());
    Stream.concat(needed.stream(), current).map(keys::of).forEach(entries::remove);
    return entries.values();
  }

  private FileSearch.Verdict verdictOf(FileEntry file) {
    String uri = file.location().uri();
    Optional<Boolean> hasValue =
        search.fields().isInPath(uri) ? Optional.of(true) : metadata.hasValue(file.location());
    return hasValue.map(FileSearch.Verdict::of).orElseGet(() -> search.verdict(uri));
  }

  private List<Location> namedFolders(Collection<FileEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.isFolder() && search.fields().isInPath(entry.location().uri()))
        .map(FileEntry::location)
        .sorted(Comparator.comparing(Location::uri).reversed())
        .toList();
  }

  /** Age alone is no reason to delete what has not been seen to have a value. */
  private static boolean isAbandoned(FileEntry file, FileSearch.Verdict verdict, Instant now) {
    return verdict == FileSearch.Verdict.HAS_VALUE
        && Instant.ofEpochMilli(file.modified()).plus(ABANDONED).isBefore(now);
  }

  private static boolean isRestates(FileEntry file) {
    return OwnFiles.isOwn(file.location().uri()) || OWN_MANIFEST.matcher(file.name()).matches();
  }
}
