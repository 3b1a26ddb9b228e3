package restate.table.route.cluster;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import restate.input.ErasedFileName;
import restate.input.InputFile;
import restate.input.RowReader;
import restate.input.csv.SimpleCsvFile;
import restate.input.fastpath.FastLineFormat;
import restate.model.FieldMapping;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.Shaping;

/** Tells from a file's name and first lines whether Hive can read it in place. */
final class ScanEligibility {
  /** Hadoop treats a path as a glob, and infers compression from the end of a file's name. */
  private static final Pattern SAFE_PATH =
      Pattern.compile(
          "[a-z0-9]+:(?://[\\w.:@-]*)?/[\\w./=@+ ~-]*(?<!\\.(?:gz|bz2|zst|lz4|lzo|snappy|deflate))");

  private ScanEligibility() {}

  /** How Hive is to read the file's lines, or else the reason why it cannot. */
  record Verdict(Optional<LineShape> shape, long firstRowAt, String why) {}

  static Verdict of(InputFile file, ReadSpec readSpec, RowShape shape) {
    if (!readSpec.shaping().equals(Shaping.NONE) || !readSpec.mapping().equals(FieldMapping.NONE)) {
      return no("Hive cannot map, drop or mask its fields, or check their range");
    }
    if (ErasedFileName.of(file.location()).isPresent()) {
      return no("records have been erased from it");
    }
    Optional<FastLineFormat> form = RowReader.fastLineFormat(file, readSpec, shape);
    if (form.isEmpty() || !form.get().text().isBare()) {
      return no("it is not uncompressed, delimited UTF-8 with values of plain types");
    }
    if (!SAFE_PATH.matcher(file.location().uri()).matches()) {
      return no("Hadoop would misread its path");
    }
    SimpleCsvFile text = form.get().text();
    Optional<LineShape> lines =
        LinePattern.of(form.get(), shape).filter(found -> fitsSome(found, text.sample()));
    return lines.isEmpty()
        ? no("its rows are not in the plain form")
        : new Verdict(lines, text.firstRowAt(), "");
  }

  private static boolean fitsSome(LineShape shape, List<String> sample) {
    Pattern pattern = Pattern.compile(shape.regex());
    return sample.isEmpty()
        || sample.stream()
            .map(pattern::matcher)
            .anyMatch(line -> line.matches() && line.group(1) != null);
  }

  private static Verdict no(String why) {
    return new Verdict(Optional.empty(), 0, why);
  }
}
