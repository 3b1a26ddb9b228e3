package restate.command.validate;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import restate.command.validate.ValidationResult.Finding;
import restate.command.validate.ValidationResult.Note;
import restate.config.Configuration;
import restate.config.Fault;
import restate.config.Faults;
import restate.config.TableSettings;
import restate.extension.Extensions;
import restate.extension.SettingsCheck;
import restate.model.MaskKey;
import restate.table.TableCatalog;

/** Checks configurations one after another, and gathers what they have in common. */
public final class Validation {
  private final Extensions extensions;
  private final Function<Configuration, TableCatalog> catalogs;
  private final List<String> configs = new ArrayList<>();
  private final Map<Path, FolderClaims> folders = new HashMap<>();
  private final Map<List<?>, Finding> findings = new LinkedHashMap<>();
  private final Map<String, List<String>> notes = new LinkedHashMap<>();

  /** The catalogs are never asked to connect. */
  public Validation(Extensions extensions, Function<Configuration, TableCatalog> catalogs) {
    this.extensions = extensions;
    this.catalogs = catalogs;
  }

  /** Checks a table's configuration, also against the earlier ones of its folder. */
  public void addTable(Path file, Supplier<Configuration> reader) {
    Faults faults = new Faults();
    FolderClaims claims =
        folders.computeIfAbsent(file.resolveSibling(""), any -> new FolderClaims(extensions));
    faults
        .attempt(reader)
        .ifPresent(
            configuration ->
                configuration.findFaults(
                    faults,
                    (rest, settings) -> {
                      SettingsCheck check =
                          new SettingsCheck(settings, catalogs.apply(rest), extensions);
                      check.addAll(faults);
                      claims.add(rest, settings, faults);
                      if (faults.isEmpty()) {
                        noteUnchecked(file, check);
                      }
                    }));
    faults.remark().ifPresent(remark -> note(file, remark));
    record(file, faults.all());
  }

  /** Checks a file of defaults as far as that can be done without a table that extends it. */
  public void addDefaults(Path file, Supplier<Configuration> reader) {
    Faults faults = new Faults();
    faults.attempt(reader).ifPresent(configuration -> configuration.findFaultyKeys(faults));
    note(file, "No table in its folder extends it, so each key was only checked alone.");
    record(file, faults.all());
  }

  public ValidationResult result() {
    List<Note> all = new ArrayList<>();
    notes.forEach((message, files) -> all.add(new Note(message, files)));
    return new ValidationResult(configs, List.copyOf(findings.values()), all);
  }

  private void record(Path file, List<Fault> faults) {
    configs.add(file.toString());
    Multiset<List<?>> places = HashMultiset.create();
    for (Fault fault : faults) {
      if (fault.isUnsetVariable()) {
        note(file, "A section was not checked, because " + fault.text());
        continue;
      }
      // The words of an inherited fault may differ from table to table, so its place identifies it.
      List<?> identity = List.of(fault.place(), places.add(fault.place(), 1));
      Integer line = fault.line() == 0 ? null : fault.line();
      findings
          .computeIfAbsent(
              identity, any -> new Finding(fault.file(), line, fault.text(), new ArrayList<>()))
          .configs()
          .add(file.toString());
    }
  }

  private void noteUnchecked(Path file, SettingsCheck check) {
    TableSettings settings = check.settings();
    if (check.hasUpstream()) {
      note(file, "Whether the columns, grain and period fit the primary's was not checked.");
    } else if (settings.columns().isEmpty()) {
      note(
          file,
          "There are no columns, so the table must exist. The event time, and the columns that other keys name, were not checked.");
    }
    if (settings.landing().isEmpty() && !check.hasUpstream()) {
      note(file, "There is no landing, so a load needs --landing or the names of files.");
    }
    if (!settings.shaping().rules().masked().isEmpty()) {
      note(file, "A column is masked, so a load needs $" + MaskKey.VARIABLE + ".");
    }
  }

  private void note(Path file, String message) {
    notes.computeIfAbsent(message, any -> new ArrayList<>()).add(file.toString());
  }
}
