package restate.format.orc;

import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.writer.WriterEncryptionVariant;
import restate.format.RawRecordReader;

/** Writes an ORC file again with its schema, a batch at a time, and with new statistics. */
record OrcRewriting(TypeDescription schema, RecordReader rows)
    implements RawRecordReader.Rewriting {
  private static final long STRIPE_BYTES = 32L << 20;

  @Override
  public void copyWithout(BitSet erased, OutputStream out) throws IOException {
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(new Configuration(false))
            .setSchema(schema)
            .compress(CompressionKind.SNAPPY)
            .stripeSize(STRIPE_BYTES)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    options.physicalWriter(
        new PhysicalFsWriter(
            new FSDataOutputStream(CloseShieldOutputStream.wrap(out), null),
            options,
            new WriterEncryptionVariant[0]));
    // The library wants a file system, which it does not use when it is given a stream.
    options.fileSystem(new RawLocalFileSystem());
    try (Writer writer = OrcFile.createWriter(new Path("it"), options)) {
      VectorizedRowBatch batch = schema.createRowBatch();
      for (int number = 0; rows.nextBatch(batch); ) {
        int kept = 0;
        for (int row = 0; row < batch.size; row++) {
          if (!erased.get(++number)) {
            batch.selected[kept++] = row;
          }
        }
        batch.selectedInUse = true;
        batch.size = kept;
        writer.addRowBatch(batch);
        batch.reset();
      }
    }
  }
}
