package restate.rows.timeparts;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.TimeWords;
import restate.format.record.BadFileException;
import restate.format.record.FieldNames;
import restate.format.record.RawRecord;
import restate.model.DateOrder;
import restate.model.FieldMapping;
import restate.model.ReadSpec;
import restate.model.TimePattern;
import restate.rows.convert.TimeParser;
import restate.rows.folder.FolderFieldReader;
import restate.rows.timeparts.DetachedPart.Kind;
import restate.rows.timeparts.DetachedPart.Verdict;

/** Refuses a new file whose event times would be read without a part that belongs to them. */
public final class WholeTimeCheck {
  /** If so many records in a row have no time, the others have none either. */
  private static final int SCREENED = 20;

  private static final String ONE_ZONE =
      "If all times are in one zone, such as UTC, set source.zone";

  private final InputFile file;
  private final ReadSpec readSpec;
  private final TimeParser parser;
  private final List<String> wanted;
  private final boolean joined;
  private @Nullable TimePartSurvey survey;

  private WholeTimeCheck(InputFile file, ReadSpec readSpec, Function<String, DateOrder> order) {

    this.file = file;
    this.readSpec = readSpec;
    this.parser = new TimeParser(readSpec, file.hints().period(), order);
    this.wanted = readSpec.mapping().pathsOf(readSpec.eventTime());
    this.joined = readSpec.mapping().kindOf(readSpec.eventTime()) == FieldMapping.Kind.JOIN;
  }

  /**
   * Reads the top of the file, unless it has been loaded before or its event time is computed.
   *
   * @throws BadFileException if the settings leave a part of the event time in another field
   */
  public static void run(InputFile file, ReadSpec readSpec, Function<String, DateOrder> order) {
    if (!file.hints().isReplay()
        && readSpec.read().localTimes() != null
        && !readSpec.mapping().pathsOf(readSpec.eventTime()).isEmpty()) {
      new WholeTimeCheck(file, readSpec, order).judge();
    }
  }

  private void judge() {
    try (RawRecordReader records = FolderFieldReader.open(file.withoutProgress(), readSpec)) {
      // Even the first record of a columnar file is costly.
      if (wanted.stream().allMatch(records::hasInstantsIn)
          && records.names().orElse(List.of()).stream()
              .noneMatch(name -> TimeWords.saysFractionOf(name, wanted.get(0)))) {
        return;
      }
      look(records);
      for (DetachedPart part : survey == null ? List.<DetachedPart>of() : survey.parts()) {
        if (part.isNeeded() && !isSettled(part, records)) {
          throw new BadFileException(message(part, records.format()));
        }
      }
    }
  }

  /** Returns true if the settings say that the field is one in its own right. */
  private boolean isSettled(DetachedPart part, RawRecordReader records) {
    return switch (part.kind()) {
      // Whoever named the columns has answered a doubt, and init asks.
      case FRACTION -> part.verdict() != Verdict.BELONGS || !mayBeCutOff(records);
      case COUNTED_FRACTION -> isDisowned(part) || isRenamed(String.join(".", part.field()));
      default -> isDisowned(part);
    };
  }

  /** Returns true if a column reads the field under a name that means something else. */
  private boolean isRenamed(String field) {
    return readSpec.names().stream()
        .filter(
            column -> readSpec.mapping().pathsOf(column).stream().anyMatch(field::equalsIgnoreCase))
        .anyMatch(column -> !TimeWords.saysFractionOf(column, wanted.get(0)));
  }

  /** An ignored field is no part, unless the zone of the times would then be a guess. */
  private boolean isDisowned(DetachedPart part) {
    String field = FieldNames.essence(String.join(".", part.field()));
    return (part.kind() == Kind.HALF_OF_DAY
            || part.kind() == Kind.COUNTED_FRACTION
            || (part.kind() != Kind.TIME_OF_DAY && isZoneGiven()))
        && readSpec.mapping().ignored().stream().map(FieldNames::essence).anyMatch(field::equals);
  }

  private boolean isZoneGiven() {
    return requireNonNull(readSpec.read().localTimes()).zoneGiven();
  }

  /** A header or source.delimiter says that what follows a comma is a field. */
  private boolean mayBeCutOff(RawRecordReader records) {
    return records.format().has(Format.Trait.READ_BY_PATTERN)
        || (records.names().isEmpty() && readSpec.read().delimiter() == null);
  }

  private void look(RawRecordReader records) {
    List<String> positional = readSpec.positionalFields();
    int passed = 0;
    for (RawRecord record; passed < SCREENED && (record = records.next()) != null; ) {
      List<String> names = Objects.requireNonNullElse(record.names(), positional);
      int width = Math.min(names.size(), record.values().size());
      Map<List<String>, Object> leaves =
          TimedRecord.leaves(RawRecord.byName(names.subList(0, width), record.values()));
      List<List<String>> paths = timePaths(leaves.keySet());
      Optional<TimedRecord> timed = TimedRecord.of(leaves, paths, parser, file.hints().period());
      passed = timed.isEmpty() ? passed + 1 : 0;
      if (timed.isPresent()) {
        if (survey == null) {
          survey = new TimePartSurvey(paths, true, readSpec, parser);
        }
        Object last = requireNonNull(leaves.get(Iterables.getLast(paths)));
        boolean isText = records.format().has(Format.Trait.UNTYPED);
        survey.add(isText ? timed.get().withTail(tail(record.raw().get(), last)) : timed.get());
        if (survey.isSettled()) {
          return;
        }
      }
    }
  }

  /** Returns the fields from which the record's event time is read, or none if it lacks them. */
  private List<List<String>> timePaths(Set<List<String>> present) {
    List<List<String>> found = new ArrayList<>();
    for (String name : Lists.transform(wanted, FieldNames::essence)) {
      present.stream()
          .filter(path -> FieldNames.essence(String.join(".", path)).equals(name))
          .findFirst()
          .ifPresent(found::add);
    }
    int needed = joined ? wanted.size() : 1;
    return found.size() < needed ? List.of() : found.subList(0, needed);
  }

  private static String tail(String line, Object time) {
    String text = TimedRecord.text(time);
    int at = line.indexOf(text);
    return at < 0 ? "" : line.substring(at + text.length());
  }

  /** Names fields only, since their values may be masked or ignored. */
  private String message(DetachedPart part, Format format) {
    String field = String.join(".", part.field());
    String what =
        switch (part.kind()) {
          case TIME_OF_DAY -> "a time of day";
          case FRACTION, COUNTED_FRACTION -> "a fraction of a second";
          case HALF_OF_DAY -> "AM or PM";
          case UTC_TIME -> "the same time in UTC";
          case ZONE, UNREADABLE_ZONE -> "a time zone";
        };
    String remedy =
        switch (part.kind()) {
          case TIME_OF_DAY ->
              inclusion(field, format) + ". If a date is meant, make the column a date";
          case FRACTION ->
              inclusion("", format)
                  + (format.has(Format.Trait.READ_BY_PATTERN)
                      ? ""
                      : ", or set source.delimiter if it is a field");
          case COUNTED_FRACTION ->
              inclusion(field, format)
                  + (TimePattern.of(parser.format()) == null
                      ? ""
                      : ", and add the fraction to source.time-format")
                  + ". If the field is no part of the time, name its column for what it is, as in duration: {type: bigint, from: "
                  + Wording.printable(field)
                  + "}, or list it in source.ignore-fields";
          case HALF_OF_DAY -> inclusion(field, format) + exclusion(field, "");
          case UTC_TIME -> "Make that field the event-time, or set source.zone";
          case ZONE -> inclusion(field, format) + (field.isEmpty() ? "" : withoutZone(part, field));
          case UNREADABLE_ZONE ->
              "To be read with it, the producer must write zones such as +01:00 or Europe/Paris"
                  + withoutZone(part, field);
        };
    return "its event time, "
        + readSpec.eventTime()
        + (field.isEmpty()
            ? ", is read without " + what + " that follows it"
            : ", is read without the field " + Wording.quoted(field) + ", which holds " + what)
        + ". "
        + remedy;
  }

  /** Says how to have the times read without a zone's field. */
  private String withoutZone(DetachedPart part, String field) {
    if (isZoneGiven()) {
      return exclusion(field, "");
    }
    return ". " + ONE_ZONE + (part.verdict() == Verdict.BELONGS ? exclusion(field, "also ") : "");
  }

  private static String exclusion(String field, String also) {
    return field.isEmpty()
        ? ""
        : ". If the field is no part of the time, "
            + also
            + "list it in source.ignore-fields, and give it no column";
  }

  /** Says how to have a part read with the time. Its field is empty if it has none of its own. */
  private String inclusion(String field, Format format) {
    if (field.isEmpty()) {
      return format.has(Format.Trait.READ_BY_PATTERN)
          ? "Make the time's group in source.line-pattern include it"
          : "Read the lines with a source.line-pattern whose group for the time includes it";
    }
    return "To read the two together, give the column "
        + readSpec.eventTime()
        + " the key join: ["
        + Wording.printable(
            String.join(", ", joined ? wanted : wanted.subList(0, 1)) + ", " + field)
        + "]";
  }
}
