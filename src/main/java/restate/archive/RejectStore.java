package restate.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterators;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import restate.ledger.Ledger;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.Reject;
import restate.storage.Checksum;
import restate.storage.FencedDeleter;
import restate.storage.Json;
import restate.storage.Location;

/**
 * Stores rejects as JSON lines. A version's rejects are at {@code rejects/<period>/<sha256>}. A
 * sample of the rejects that last caused a refusal is at {@code rejects/<period>/refused}.
 */
public class RejectStore {
  private final Location folder;
  private final FencedDeleter deleter;
  private Consumer<Reject> watcher = reject -> {};

  /** A stored reject, with the name of its file. */
  private record Line(String file, String text) {
    static Iterator<Line> allOf(BufferedReader list) {
      return list.lines().map(text -> Uncheck.apply(Line::parse, text)).iterator();
    }

    private static Line parse(String text) throws IOException {
      return new Line(Json.MAPPER.readValue(text, Reject.class).file(), text);
    }
  }

  public RejectStore(Location state, FencedDeleter deleter) {
    this.folder = state.child("rejects");
    this.deleter = deleter;
  }

  /** Returns the store as a dry run or a check uses it: nothing is written or deleted. */
  public static RejectStore readOnly(Location state) {
    return new RejectStore(state, FencedDeleter.UNLOCKED) {
      @Override
      public void deleteRefused(PeriodId period) {}

      @Override
      void replace(Location file, Location.Content content) {}
    };
  }

  /** Shows the watcher each reject as it is found. If it throws, nothing of the period is kept. */
  public void watch(Consumer<Reject> newWatcher) {
    watcher = newWatcher;
  }

  /** Tells of a reject whose period is still being read. */
  public void announce(Reject reject) {
    watcher.accept(reject);
  }

  /** Stores the rejects and returns their checksum, by which a version refers to them. */
  public String keep(PeriodId period, Location.Content lines) {
    String sha256 = folder.attempt("write to", () -> Checksum.of(lines));
    if (!holds(period, sha256)) {
      replace(file(period, sha256), lines);
    }
    return sha256;
  }

  /**
   * Stores a version's rejects together with those of further files, and returns the checksum.
   *
   * @param added opens the further rejects. Both lists are in the order of their files' names.
   */
  public String keepWith(PeriodId period, String earlier, IOSupplier<InputStream> added) {
    return keep(
        period,
        out -> {
          try (BufferedReader old = file(period, earlier).openText();
              BufferedReader more = new BufferedReader(new InputStreamReader(added.get(), UTF_8))) {
            Iterator<Line> lines =
                Iterators.mergeSorted(
                    List.of(Line.allOf(old), Line.allOf(more)), Comparator.comparing(Line::file));
            while (lines.hasNext()) {
              out.write((lines.next().text() + "\n").getBytes(UTF_8));
            }
          } catch (UncheckedIOException e) {
            throw e.getCause();
          }
        });
  }

  public void keepRefused(PeriodId period, List<Reject> sample) {
    replace(
        refused(period),
        out -> {
          for (Reject reject : sample) {
            out.write(Json.bytes(reject));
          }
        });
  }

  /** Deletes the sample of a refusal, once the period is committed or its bad file is skipped. */
  public void deleteRefused(PeriodId period) {
    deleter.deleteQuietly(refused(period));
  }

  /**
   * Deletes a period's lists of rejects but this one. A rollback makes its version's list again.
   */
  public void deleteOthers(PeriodId period, @Nullable String kept) {
    deleter.deleteIn(
        folder.child(period.digits()),
        file -> !file.location().equals(refused(period)) && !file.name().equals(kept));
  }

  /** Deletes every period's lists of rejects but that of its current version. */
  public void deleteFormer(Ledger ledger) {
    for (PeriodId period : folders().keySet()) {
      deleteOthers(period, ledger.period(period).current().map(Version::rejects).orElse(null));
    }
  }

  /** Takes some rejects out of the sample of a refusal, if there is one. */
  public void removeRefused(PeriodId period, Predicate<Reject> unwanted) {
    List<Reject> sample = new ArrayList<>();
    if (refused(period).exists()) {
      forEachRefused(period, sample::add);
    }
    if (sample.removeIf(unwanted)) {
      keepRefused(period, sample);
    }
  }

  public boolean holds(PeriodId period, String sha256) {
    Location file = file(period, sha256);
    return file.exists() && Checksum.matches(file, sha256);
  }

  /** Returns the periods whose last load or reprocess was refused for its rejects. */
  public List<PeriodId> refusedPeriods() {
    return folders().keySet().stream().filter(period -> refused(period).exists()).toList();
  }

  public SortedMap<PeriodId, Location> folders() {
    return ArchiveFolder.byPeriod(folder);
  }

  /** Returns true if a version's rejects are gone because they expired. */
  public boolean haveExpired(Version version, RetentionCutoffs cutoffs) {
    return version.rejects() != null
        && !cutoffs.keepsRejectsOf(version.processTime())
        && !file(version.processTime(), version.rejects()).exists();
  }

  public void forEachRefused(PeriodId period, Consumer<Reject> visitor) {
    forEach(refused(period), visitor);
  }

  public void forEach(Version version, Consumer<Reject> visitor) {
    if (version.rejects() != null) {
      forEach(file(version.processTime(), version.rejects()), visitor);
    }
  }

  /** Reads a file of rejects. */
  public static void forEach(Location file, Consumer<Reject> visitor) {
    file.perform(
        "read",
        () -> {
          try (BufferedReader lines = file.openText()) {
            for (String line; (line = lines.readLine()) != null; ) {
              visitor.accept(Json.MAPPER.readValue(line, Reject.class));
            }
          }
        });
  }

  void replace(Location file, Location.Content content) {
    deleter.replace(file, content);
  }

  private Location file(PeriodId period, String name) {
    return folder.child(period + "/" + name);
  }

  private Location refused(PeriodId period) {
    return file(period, "refused");
  }
}
