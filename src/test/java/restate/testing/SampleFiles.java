package restate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveOutputStream;
import org.apache.commons.compress.archivers.ArchiveStreamFactory;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Files as their producers' own libraries write them. */
public final class SampleFiles {
  private SampleFiles() {}

  /** Each text becomes a member of its own. */
  public static byte[] compressed(String kind, String... members) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String member : members) {
      TestFiles.unchecked(
          () -> {
            try (OutputStream out =
                switch (kind) {
                  case "gzip" -> new GZIPOutputStream(bytes);
                  case "bzip2" -> new BZip2CompressorOutputStream(bytes);
                  case "zstd" -> new ZstdOutputStream(bytes).setChecksum(true);
                  default ->
                      new CompressorStreamFactory().createCompressorOutputStream(kind, bytes);
                }) {
              out.write(member.getBytes(UTF_8));
            }
            return bytes;
          });
    }
    return bytes.toByteArray();
  }

  /** The arguments are names and texts in turn. */
  public static byte[] zip(String... entries) {
    return packed("zip", (Object[]) entries);
  }

  /** Packs the files, in order, as a zip or a tar file. Names and bytes come in turn. */
  public static byte[] packed(String kind, Object... entries) {
    return TestFiles.unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (ArchiveOutputStream<ArchiveEntry> out =
              new ArchiveStreamFactory("UTF-8").createArchiveOutputStream(kind, bytes)) {
            for (int i = 0; i < entries.length; i += 2) {
              String name = (String) entries[i];
              byte[] content =
                  entries[i + 1] instanceof String text
                      ? text.getBytes(UTF_8)
                      : (byte[]) entries[i + 1];
              TarArchiveEntry inTar = new TarArchiveEntry(name);
              inTar.setSize(content.length);
              out.putArchiveEntry(kind.equals("tar") ? inTar : new ZipArchiveEntry(name));
              out.write(content);
              out.closeArchiveEntry();
            }
          }
          return bytes.toByteArray();
        });
  }

  public static byte[] gzip(byte[] content) {
    return TestFiles.unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(content);
          }
          return bytes.toByteArray();
        });
  }

  /** The fields and the records are in Avro's JSON, with single quotes. Each record is a block. */
  public static byte[] avro(String codec, String fields, String... records) {
    Schema schema =
        new Schema.Parser()
            .parse(("{'type':'record','name':'e','fields':[" + fields + "]}").replace('\'', '"'));
    return TestFiles.unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (DataFileWriter<Object> writer =
              new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.setCodec(CodecFactory.fromString(codec)).create(schema, bytes);
            for (String record : records) {
              writer.append(
                  new GenericDatumReader<>(schema)
                      .read(
                          null,
                          DecoderFactory.get().jsonDecoder(schema, record.replace('\'', '"'))));
              writer.flush();
            }
          }
          return bytes.toByteArray();
        });
  }

  /** One record, which the caller fills. */
  public static byte[] parquet(String codec, String fields, Consumer<Group> fill) {
    MessageType schema = MessageTypeParser.parseMessageType("message e {" + fields + "}");
    return TestFiles.unchecked(
        () -> {
          Path file = Files.createTempDirectory("restate-parquet").resolve("file");
          try (ParquetWriter<Group> writer =
              ExampleParquetWriter.builder(new LocalOutputFile(file))
                  .withType(schema)
                  .withCompressionCodec(CompressionCodecName.valueOf(codec))
                  .build()) {
            Group record = new SimpleGroup(schema);
            fill.accept(record);
            writer.write(record);
          }
          byte[] bytes = Files.readAllBytes(file);
          TestFiles.delete(file.getParent());
          return bytes;
        });
  }
}
