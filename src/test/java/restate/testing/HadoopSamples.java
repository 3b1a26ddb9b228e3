package restate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;

/** Files as Hadoop and ORC write them. */
public final class HadoopSamples {
  private static final Configuration SETTINGS = new Configuration(false);

  private HadoopSamples() {}

  /** Compresses with the codec that Hadoop uses for this ending of a name. */
  public static byte[] compressed(String ending, String text) {
    return TestFiles.unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (OutputStream out = codec(ending).createOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
          }
          return bytes.toByteArray();
        });
  }

  /** The compression is {@code NONE}, {@code RECORD} or {@code BLOCK}. */
  public static byte[] sequenceFile(String compression, List<byte[]> values) {
    return TestFiles.unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (SequenceFile.Writer writer =
              SequenceFile.createWriter(
                  SETTINGS,
                  SequenceFile.Writer.stream(new FSDataOutputStream(bytes, null)),
                  SequenceFile.Writer.keyClass(LongWritable.class),
                  SequenceFile.Writer.valueClass(BytesWritable.class),
                  SequenceFile.Writer.compression(
                      SequenceFile.CompressionType.valueOf(compression), codec(".deflate")))) {
            for (byte[] value : values) {
              writer.append(new LongWritable(1), new BytesWritable(value));
            }
          }
          return bytes.toByteArray();
        });
  }

  /** Writes one batch, which the caller fills. */
  public static byte[] orc(String codec, String schema, Consumer<VectorizedRowBatch> fill) {
    return TestFiles.unchecked(
        () -> {
          Path file = Files.createTempDirectory("restate-orc").resolve("file");
          TypeDescription type = TypeDescription.fromString(schema);
          try (Writer writer =
              OrcFile.createWriter(
                  new org.apache.hadoop.fs.Path(file.toUri()),
                  OrcFile.writerOptions(SETTINGS)
                      .setSchema(type)
                      .compress(CompressionKind.valueOf(codec))
                      .useUTCTimestamp(true))) {
            VectorizedRowBatch batch = type.createRowBatch();
            batch.size = 1;
            fill.accept(batch);
            writer.addRowBatch(batch);
          }
          byte[] bytes = Files.readAllBytes(file);
          TestFiles.delete(file.getParent());
          return bytes;
        });
  }

  private static CompressionCodec codec(String ending) {
    return new CompressionCodecFactory(SETTINGS)
        .getCodec(new org.apache.hadoop.fs.Path("file" + ending));
  }
}
