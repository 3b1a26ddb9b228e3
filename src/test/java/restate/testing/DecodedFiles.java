package restate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.avro.AvroFile;
import restate.format.avro.AvroFormat;
import restate.format.catalog.Formats;
import restate.format.compression.DecompressedStream;
import restate.format.compression.Members;
import restate.format.record.BadFileException;
import restate.format.record.RawRecord;
import restate.model.FieldMapping;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.rows.folder.FolderFieldReader;

/** Searches files for a text, in their bytes and in everything that those decode to. */
public final class DecodedFiles {
  private static final ReadSpec ANY =
      new ReadSpec(
          List.of(),
          List.of(),
          "",
          ZoneOffset.UTC,
          ReadSettings.DETECTED,
          FieldMapping.NONE,
          Shaping.NONE);

  private DecodedFiles() {}

  /** Returns the files below the folders that have the text. */
  public static List<Path> with(String text, Path... folders) {
    return Stream.of(folders)
        .flatMap(folder -> TestFiles.files(folder).stream())
        .filter(file -> TestFiles.unchecked(() -> decode(file)).contains(text))
        .toList();
  }

  private static String decodeEach(Members members) throws IOException {
    StringBuilder all = new StringBuilder();
    Path copy = Files.createTempFile("member", null);
    try {
      for (Members.Member member; (member = members.next()) != null; ) {
        all.append(member.name()).append(decode(Files.write(copy, member.bytes().readAllBytes())));
      }
      return all.toString();
    } finally {
      Files.delete(copy);
    }
  }

  private static String decode(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    InputFile input = InputFile.of(TestLocations.of(file).stat().orElseThrow(), ReadHints.NONE);
    Format format = Formats.byMagic(input).orElse(null);
    StringBuilder all = new StringBuilder(new String(bytes, UTF_8));
    if (format == null) {
      try (DecompressedStream in = DecompressedStream.open(input, ReadSettings.DETECTED)) {
        if (in.members().isPresent()) {
          return all.append(decodeEach(in.members().get())).toString();
        }
        // Text in UTF-16 has a zero beside each letter.
        return all.append(new String(in.readAllBytes(), UTF_8).replace("\0", "")).toString();
      } catch (BadFileException notCompressed) {
        return all.toString();
      }
    }
    if (format instanceof AvroFormat) {
      try (AvroFile avro = AvroFile.open(input)) {
        for (GenericRecord record; (record = avro.next()) != null; ) {
          all.append(record);
        }
      }
      return all.toString();
    }
    try (RawRecordReader records = FolderFieldReader.open(input, ANY)) {
      for (RawRecord record; (record = records.next()) != null; ) {
        all.append(record.raw().get());
      }
    }
    return all.toString();
  }
}
