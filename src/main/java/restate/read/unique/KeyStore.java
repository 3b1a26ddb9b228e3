package restate.read.unique;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.UniqueKey;
import restate.storage.Checksum;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.TemporaryFiles;

/**
 * A cache of each version's distinct keys, in {@code keys/<period>/<checksum>} in the state folder.
 * A file's name covers all that decides its keys, so a file is never out of date. A store that must
 * not write keeps new files in a temporary folder until it is closed.
 */
public final class KeyStore implements AutoCloseable {
  private static final String FORMAT = "keys-1";

  private final Location folder;
  private final boolean writable;
  private final FencedDeleter deleter;
  private final Map<String, FileChannel> temporary = new HashMap<>();
  private final Set<String> damaged = new HashSet<>();

  private KeyStore(Location state, boolean writable, FencedDeleter deleter) {
    this.folder = state.child("keys");
    this.writable = writable;
    this.deleter = deleter;
  }

  public static KeyStore of(Location state, FencedDeleter deleter) {
    return new KeyStore(state, true, deleter);
  }

  public static KeyStore readOnly(Location state) {
    return new KeyStore(state, false, FencedDeleter.UNLOCKED);
  }

  /** Returns the folders of the periods before this one. */
  public List<Location> foldersBefore(LocalDateTime start) {
    return folder.list().stream()
        .filter(period -> period.name().matches("[0-9]{8}([0-9]{2}){0,2}"))
        .filter(period -> new PeriodId(period.name()).start().isBefore(start))
        .map(FileEntry::location)
        .toList();
  }

  /** Returns the name of the file with this rule's keys, from the files that give the rows. */
  static String nameOf(Version version, UniqueKey rule, RowShape shape) {
    List<Object> inputs =
        new ArrayList<>(List.of(FORMAT, version.rows() + version.duplicateCount()));
    if (rule.keepsLast()) {
      inputs.add(Arrays.asList(rule.by(), rule.deleteWhen()));
    }
    for (String column : Iterables.concat(rule.columns(), rule.inputs())) {
      inputs.add(shape.indexOf(column) < 0 ? column : shape.columns().get(shape.indexOf(column)));
    }
    for (Version.SourceFile file : version.files()) {
      inputs.add(
          Arrays.asList(file.name(), file.sha256(), file.dialect(), version.readSpecOf(file)));
    }
    return version.processTime() + "/" + Checksum.of(Json.text(inputs));
  }

  Optional<KeyFile> open(String name) {
    FileChannel own = temporary.get(name);
    if (own != null) {
      try {
        InputStream in = CloseShieldInputStream.wrap(Channels.newInputStream(own.position(0)));
        return Optional.of(new KeyFile(in, name, own.size()));
      } catch (IOException e) {
        throw TemporaryFiles.failure(e);
      }
    }
    Location file = folder.child(name);
    return file.stat()
        .filter(any -> !damaged.contains(name))
        .map(found -> new KeyFile(file.attempt("read", file::open), name, found.size()));
  }

  /** Passes over a damaged file from now on. Returns false if it has been replaced once already. */
  boolean distrust(String name) {
    return damaged.add(name);
  }

  /** Keeps a finished file, and deletes the period's others but the one to spare. It closes it. */
  void keep(String name, FileChannel keys, Optional<String> spared) {
    if (!writable || damaged.contains(name)) {
      IOUtils.closeQuietly(temporary.put(name, keys));
    }
    if (writable) {
      Location file = folder.child(name);
      deleter.replace(file, out -> Channels.newInputStream(keys.position(0)).transferTo(out));
      List<Location> kept = List.of(file, spared.map(folder::child).orElse(file));
      deleter.deleteQuietlyIn(file.parent(), other -> !kept.contains(other.location()));
      IOUtils.closeQuietly(temporary.containsValue(keys) ? null : keys);
    }
  }

  /**
   * Deletes a period's files that have a key with an unwanted part. If the archive could not make
   * them again, only those keys are taken out.
   */
  public void remove(PeriodId period, Predicate<String> isUnwanted, boolean canBeRebuilt) {
    for (FileEntry file : folder.child(period.digits()).list()) {
      Location place = file.location();
      try {
        if (place.attempt("read", () -> copy(file, isUnwanted, OutputStream.nullOutputStream()))) {
          Optional<Location> rest =
              canBeRebuilt
                  ? Optional.empty()
                  : Optional.of(place.parent().draft(out -> copy(file, isUnwanted, out)));
          deleter.delete(place);
          rest.ifPresent(draft -> draft.renameUnlessTaken(place));
        }
      } catch (KeyFile.Damaged e) {
        deleter.delete(place);
      }
    }
  }

  @CanIgnoreReturnValue
  private static boolean copy(FileEntry file, Predicate<String> isUnwanted, OutputStream out)
      throws IOException {
    try (KeyFile keys = new KeyFile(file.location().open(), file.name(), file.size())) {
      return keys.copyWithout(isUnwanted, out);
    }
  }

  /** Returns the periods that have files. */
  public Set<PeriodId> periods() {
    return foldersBefore(LocalDateTime.MAX).stream()
        .map(period -> new PeriodId(period.name()))
        .collect(toSet());
  }

  /** Deletes a period's files. */
  public void forget(PeriodId period) {
    if (writable) {
      deleter.deleteQuietlyIn(folder.child(period.digits()), any -> true);
    }
  }

  @Override
  public void close() {
    temporary.values().forEach(IOUtils::closeQuietly);
    temporary.clear();
  }
}
