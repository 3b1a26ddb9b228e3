package restate.format.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.Map;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/** Writes a Parquet file again with its schema, record by record, and with new statistics. */
final class ParquetRewriting {
  private static final long ROW_GROUP_BYTES = 32L << 20;

  private ParquetRewriting() {}

  static void copyWithout(ParquetFileReader reader, BitSet leftOut, OutputStream out)
      throws IOException {
    FileMetaData footer = reader.getFileMetaData();
    MessageType schema = footer.getSchema();
    MessageColumnIO columns = new ColumnIOFactory(footer.getCreatedBy()).getColumnIO(schema);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new StreamOutput(out))
            .withConf(new PlainParquetConfiguration())
            .withType(schema)
            .withExtraMetaData(
                Map.of(ParquetFooters.FIRST_WRITER, ParquetFooters.firstWriter(footer)))
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(ROW_GROUP_BYTES)
            .build()) {
      int number = 0;
      for (int at = 0; at < reader.getRowGroups().size(); at++) {
        long rows = reader.getRowGroups().get(at).getRowCount();
        if (rows == 0) {
          continue;
        }
        RecordReader<Group> records =
            columns.getRecordReader(reader.readRowGroup(at), new GroupRecordConverter(schema));
        for (long row = 0; row < rows; row++) {
          Group record = records.read();
          if (!leftOut.get(++number)) {
            writer.write(record);
          }
        }
      }
    }
  }
}
