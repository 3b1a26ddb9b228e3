package restate.read;

import java.util.List;
import restate.failure.Refusal;
import restate.failure.Wording;
import restate.format.BadFile;
import restate.format.Formats;
import restate.format.InputFile;
import restate.format.RawRecord;
import restate.format.Records;
import restate.schema.Recipe;
import restate.schema.RowShape;

/**
 * What reading a file showed, beyond its rows.
 *
 * @param format for people to read
 * @param absent the columns that its header or schema lacks, and that are null in every row
 */
public record Reading(String format, List<String> absent) {
  /**
   * Gives the sink each record, as a row or a reject. A {@link Refusal} is about the whole file.
   */
  public static Reading of(InputFile file, Recipe recipe, RowShape shape, RowSink sink) {
    try (Records records = Formats.open(file, recipe)) {
      RowParser parser =
          new RowParser(recipe, shape, new Habits(file, recipe), !records.format().isBinary());
      List<String> absent = records.names().map(parser::checkNames).orElse(List.of());
      for (RawRecord record; (record = records.next()) != null; ) {
        try {
          parser.parse(record, sink);
        } catch (BadValue e) {
          sink.reject(
              new Reject(
                  file.name(), record.line(), String.valueOf(e.getMessage()), record.raw().get()));
        }
      }
      return new Reading(records.describe(), absent);
    } catch (BadFile e) {
      throw new Refusal(Wording.printable(file.name()) + ": " + e.getMessage() + ".");
    }
  }
}
