package restate.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import restate.format.batch.ByteArena;
import restate.format.batch.FastPath;
import restate.format.batch.FieldBatch;
import restate.format.batch.FieldVector;
import restate.format.batch.PlannedField;
import restate.format.batch.Words;
import restate.format.record.InputLimits;
import restate.format.record.JsonValues;
import restate.format.text.LineBlock;
import restate.format.text.ScannedBlock;
import restate.format.text.TextFile;
import restate.model.PackedRows;

/**
 * Streams the JSON objects of one block into field vectors. It takes only strict JSON that has each
 * record within one line, and leaves anything else to Jackson. Values that no column takes are
 * checked and passed over.
 */
final class JsonFastScanner {
  private static final int ODD = -1;

  // These are well inside the limits of the general reader, which alone enforces them.
  private static final int DEEPEST = InputLimits.DEPTH / 2;
  private static final int LONGEST_RECORD = InputLimits.NESTED_VALUES;
  private static final int LONGEST_NUMBER = 100;

  private static final long TRUE = word("true");
  private static final long NULL = word("null");
  private static final long FALSE = word("false");

  private final TextFile source;
  private final FastPath fastPath;
  private final FieldBatch batch;
  private final JsonStrings strings;
  private final byte[] text;
  private final int length;
  private int row;
  private int objects;

  JsonFastScanner(TextFile source, FastPath fastPath, LineBlock block) {
    this.source = source;
    this.fastPath = fastPath;
    this.text = block.bytes();
    this.length = block.length();
    this.batch = fastPath.newBatch(new ByteArena(text));
    this.strings = new JsonStrings(text, batch.arena());
  }

  ScannedBlock scan() {
    JsonKey root = new JsonKey(fastPath.root());
    ScannedBlock found = new ScannedBlock();
    for (int start = blanks(0); start < length && batch.addRow(); row++) {
      int end = text[start] == '{' ? object(start, root, 0) : ODD;
      boolean ascii = strings.wereAscii();
      int next = end == ODD ? ODD : nextRecord(end);
      if (next == ODD
          || end - start > LONGEST_RECORD
          || !(ascii || source.isPlainUtf8(text, start, end))) {
        batch.markOdd(row);
        next = resume(start);
      }
      found.add(start, end);
      start = next;
    }
    return found.with(fastPath.convert(batch));
  }

  /** Passes over at most one line break, so that consecutive records have consecutive numbers. */
  private int nextRecord(int end) {
    int at = blanks(end);
    if (text[at] == '{') {
      return at;
    }
    at += text[at] == '\r' ? 1 : 0;
    return at < length && text[at] == '\n' ? blanks(at + 1) : ODD;
  }

  /** Guesses where the next record starts. A wrong guess is harmless, as no reader stops there. */
  private int resume(int start) {
    int at = start;
    while (text[at] != '\n') {
      if (text[at++] == '}' && text[at] == '{' && text[at + 1] == '"') {
        return at;
      }
    }
    return at < length ? blanks(at + 1) : length;
  }

  /** Scans the object that opens here, and returns the offset after it. */
  private int object(int open, JsonKey owner, int depth) {
    int number = ++objects;
    int at = blanks(open + 1);
    if (text[at] == '}') {
      return at + 1;
    }
    JsonKey key = null;
    for (int fields = 0; fields < InputLimits.FIELDS; fields++) {
      key = owner.childAt(text, at, key, strings);
      if (key == null || key.isRepeatedIn(number)) {
        return ODD;
      }
      at = blanks(at + key.length());
      at = text[at] == ':' ? value(blanks(at + 1), key, key.field(), depth + 1) : ODD;
      if (at == ODD) {
        return ODD;
      }
      at = blanks(at);
      if (text[at] != ',') {
        return text[at] == '}' ? at + 1 : ODD;
      }
      at = blanks(at + 1);
    }
    return ODD;
  }

  private int array(int open, JsonKey owner, int depth) {
    int at = blanks(open + 1);
    if (text[at] == ']') {
      return at + 1;
    }
    while ((at = value(at, owner, null, depth + 1)) != ODD) {
      at = blanks(at);
      if (text[at] != ',') {
        return text[at] == ']' ? at + 1 : ODD;
      }
      at = blanks(at + 1);
    }
    return ODD;
  }

  /** Scans a value, gives it to the field if there is one, and returns the offset after it. */
  private int value(int from, JsonKey key, @Nullable PlannedField field, int depth) {
    byte first = text[from];
    int end;
    byte kind;
    long value;
    if (first == '"') {
      end = strings.scan(from + 1);
      kind = FieldVector.TEXT;
      value = strings.span();
    } else if (first <= '9') {
      end = number(from);
      kind = FieldVector.NUMBER;
      value = PackedRows.span(from, end);
    } else if (first == '{' || first == '[') {
      return depth > DEEPEST ? ODD : nested(from, key, field, depth);
    } else {
      end = literal(from);
      kind = first == 'n' ? FieldVector.NULL : FieldVector.BOOLEAN;
      value = first == 't' ? 1 : 0;
    }
    if (field != null && end != ODD) {
      batch.put(field, row, kind, value);
    }
    return end;
  }

  private int nested(int from, JsonKey key, @Nullable PlannedField field, int depth) {
    boolean opens = field != null && field.opens() && text[from] == '{';
    if (opens && !requireNonNull(field).isTakenWhole() && text[blanks(from + 1)] != '}') {
      return object(from, key, depth);
    }
    int end =
        text[from] == '{'
            ? object(from, key.unplanned(), depth)
            : array(from, key.unplanned(), depth);
    if (field != null && end != ODD) {
      if (opens) {
        batch.putObject(field, row, JsonValues.expand(new String(text, from, end - from, UTF_8)));
      } else {
        batch.put(field, row, FieldVector.JSON, PackedRows.span(from, end));
      }
    }
    return end;
  }

  private int literal(int from) {
    long word = Words.at(text, from);
    if ((word & 0xffffffffL) == TRUE || (word & 0xffffffffL) == NULL) {
      return from + 4;
    }
    return (word & 0xffffffffffL) == FALSE ? from + 5 : ODD;
  }

  private int number(int from) {
    int at = text[from] == '-' ? from + 1 : from;
    at = text[at] == '0' ? at + 1 : digits(at);
    if (at != ODD && text[at] == '.') {
      at = digits(at + 1);
    }
    if (at != ODD && (text[at] == 'e' || text[at] == 'E')) {
      at = digits(text[at + 1] == '-' || text[at + 1] == '+' ? at + 2 : at + 1);
    }
    return at - from > LONGEST_NUMBER ? ODD : at;
  }

  private int digits(int from) {
    int at = from;
    for (int count = Long.BYTES; count == Long.BYTES; at += count) {
      count = Words.leadingDigits(Words.at(text, at));
    }
    return at == from ? ODD : at;
  }

  private int blanks(int from) {
    int at = from;
    while (text[at] == ' ' || text[at] == '\t') {
      at++;
    }
    return at;
  }

  private static long word(String literal) {
    return Words.at(Arrays.copyOf(literal.getBytes(UTF_8), Long.BYTES), 0);
  }
}
