package restate.input.fastpath;

import com.google.common.base.Utf8;
import com.google.common.collect.Range;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import restate.input.RowSink;
import restate.input.csv.SimpleCsvFile;
import restate.input.text.FastLineScanner;
import restate.input.text.LineBlock;
import restate.model.PackedRows;
import restate.model.RowShape;

/** Turns the standard lines of a file into rows, straight from their bytes. */
public final class CsvFastScanner implements FastLineScanner {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final int ODD = -1;

  private final RowShape shape;
  private final RowSink sink;
  private final FastFieldParser[] fields;
  private final int[] cellOfField;
  private final int[] cellOfColumn;
  private final byte delimiter;
  private final SimpleCsvFile.Quotes quotes;
  private final SimpleCsvFile file;
  private final long earliest;
  private final long tooLate;

  public CsvFastScanner(
      FastLineFormat form, RowShape shape, Range<Instant> eventTimes, RowSink sink) {
    this.earliest =
        eventTimes.hasLowerBound()
            ? Math.max(nanos(eventTimes.lowerEndpoint()), PackedRows.NULL + 1)
            : PackedRows.NULL + 1;
    this.tooLate = eventTimes.hasUpperBound() ? nanos(eventTimes.upperEndpoint()) : Long.MAX_VALUE;
    this.shape = shape;
    this.sink = sink;
    this.fields =
        form.fields().stream()
            .map(field -> new FastFieldParser(field, form))
            .toArray(FastFieldParser[]::new);
    this.delimiter = (byte) form.text().delimiter();
    this.quotes = form.text().quotes();
    this.file = form.text();
    this.cellOfField = IntStream.range(0, fields.length).toArray();
    cellOfField[PackedRows.EVENT_CELL] = form.text().timeField();
    cellOfField[form.text().timeField()] = PackedRows.EVENT_CELL;
    this.cellOfColumn = new int[shape.columns().size()];
    Arrays.fill(cellOfColumn, PackedRows.NO_CELL);
    for (int field = 0; field < fields.length; field++) {
      if (form.fields().get(field).column() >= 0) {
        cellOfColumn[form.fields().get(field).column()] = cellOfField[field];
      }
    }
  }

  @Override
  public Scanned scan(LineBlock block) {
    return new Scan(block);
  }

  /**
   * Converts a time of whole seconds. One that a long cannot hold becomes the nearest that it can.
   */
  private static long nanos(Instant time) {
    return TimeUnit.SECONDS.toNanos(time.getEpochSecond());
  }

  /** Sets the high bit of the first byte in the word that matches, and perhaps of later bytes. */
  private static long find(long word, byte wanted) {
    long differences = word ^ (ONES * wanted);
    return (differences - ONES) & ~differences;
  }

  /** The scan of one block. The constructor does the work. */
  private final class Scan implements Scanned {
    private final byte[] text;
    private final PackedRows rows;
    private int[] starts;
    private int[] rowOfLine;
    private long[] cells;
    private int lines;
    private int rowCount;
    private boolean beyondAscii;

    Scan(LineBlock block) {
      text = block.bytes();
      int guess = block.length() / (16 * fields.length) + 2;
      starts = new int[guess];
      rowOfLine = new int[guess];
      cells = new long[guess * fields.length];
      for (int at = 0; at < block.length(); ) {
        at = line(at);
      }
      starts[lines] = block.length();
      rowOfLine[lines] = ODD;
      rows = new PackedRows(shape.columns(), cellOfColumn, fields.length, text, cells);
    }

    @Override
    public int deliver(int index, long lineNumber) {
      int count = 0;
      while (rowOfLine[index + count] != ODD) {
        count++;
      }
      if (count > 0) {
        sink.rows(lineNumber, rows, rowOfLine[index], count);
      }
      return count;
    }

    @Override
    public int start(int index) {
      return starts[index];
    }

    /** Scans one line, and returns the offset at which the next line starts. */
    private int line(int start) {
      makeRoom();
      beyondAscii = false;
      int end = row(start);
      boolean plain =
          end != ODD
              && end - start <= SimpleCsvFile.LONGEST_LINE
              && (!beyondAscii || isPlainUtf8(start, end));
      starts[lines] = start;
      rowOfLine[lines++] = plain ? rowCount++ : ODD;
      int feed = Math.max(start, end);
      while (text[feed] != '\n') {
        feed++;
      }
      return feed + 1;
    }

    /** Fills the next row's cells. Returns the end of its last field, or {@link #ODD}. */
    private int row(int start) {
      int base = rowCount * fields.length;
      int end = start - 1;
      for (int field = 0; field < fields.length; field++) {
        if (field > 0 && text[end] != delimiter) {
          return ODD;
        }
        int from = end + 1;
        boolean quoted = text[from] == '"' && quotes != SimpleCsvFile.Quotes.TEXT;
        if (quoted) {
          from++;
        }
        end = until(from, quoted ? (byte) '"' : delimiter);
        long cell = fields[field].read(text, from, end, quoted);
        if (cell == FastFieldParser.ODD || (quoted && !closes(end++))) {
          return ODD;
        }
        cells[base + cellOfField[field]] = cell;
      }
      long time = cells[base + PackedRows.EVENT_CELL];
      return endsLine(end) && time >= earliest && time < tooLate ? end : ODD;
    }

    private boolean closes(int at) {
      return text[at] == '"' && quotes == SimpleCsvFile.Quotes.ENCLOSING;
    }

    private boolean endsLine(int at) {
      return text[text[at] == '\r' ? at + 1 : at] == '\n';
    }

    /** Finds the stop byte, a carriage return or a line feed, reading eight bytes at a time. */
    private int until(int from, byte stop) {
      for (int at = from; ; ) {
        long word = (long) WORDS.get(text, at);
        long found =
            (find(word, stop) | find(word, (byte) '\n') | find(word, (byte) '\r') | word)
                & HIGH_BITS;
        at += Long.numberOfTrailingZeros(found) >>> 3;
        if (found != 0) {
          if (text[at] >= 0) {
            return at;
          }
          beyondAscii = true;
          at++;
        }
      }
    }

    /** Returns true for valid UTF-8 that cannot hold a byte-order mark, U+FFFE or U+FFFF. */
    private boolean isPlainUtf8(int from, int to) {
      for (int at = from; at < to; at++) {
        if (text[at] == (byte) 0xef
            && (text[at + 1] == (byte) 0xbb || text[at + 1] == (byte) 0xbf)) {
          return false;
        }
      }
      return Utf8.isWellFormed(text, from, to - from) && file.isUtf8();
    }

    private void makeRoom() {
      if (lines + 2 > starts.length) {
        starts = Arrays.copyOf(starts, 2 * starts.length);
        rowOfLine = Arrays.copyOf(rowOfLine, starts.length);
      }
      if ((rowCount + 1) * fields.length > cells.length) {
        cells = Arrays.copyOf(cells, 2 * cells.length);
      }
    }
  }
}
