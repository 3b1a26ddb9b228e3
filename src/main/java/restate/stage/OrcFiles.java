package restate.stage;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.CompressionKind;
import org.apache.orc.MemoryManager;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.MemoryManagerImpl;
import restate.model.Column;
import restate.storage.Location;

/** Creates and opens the ORC files of one attempt, whose writers share a part of the heap. */
final class OrcFiles {
  /** The buffer is small because over a hundred writers may be open at once. */
  private static final int BUFFER_BYTES = 32 * 1024;

  /** The table properties that also apply to the files written for the table. */
  private static final List<OrcConf> FOLLOWED =
      List.of(
          OrcConf.COMPRESS,
          OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD,
          OrcConf.STRIPE_SIZE,
          OrcConf.ROW_INDEX_STRIDE,
          OrcConf.BLOOM_FILTER_COLUMNS,
          OrcConf.BLOOM_FILTER_FPP);

  private final List<Column> columns;
  private final Configuration forTable = settings();
  private final Configuration forInsert = settings();
  private final MemoryManager memory = new MemoryManagerImpl(Runtime.getRuntime().maxMemory() / 4);

  OrcFiles(List<Column> columns, Map<String, String> tableProperties) {
    this.columns = columns;
    for (OrcConf key : FOLLOWED) {
      Optional.ofNullable(tableProperties.get(key.getAttribute()))
          .ifPresent(value -> key.setString(forTable, value));
    }
  }

  /** Returns the schema of a staged file, which matches {@code sql/load/create-staging.sql}. */
  TypeDescription stagedSchema() {
    return schema(column -> "c" + column)
        .addField("event_key", TypeDescription.createString())
        .addField("period_key", TypeDescription.createString())
        .addField("file_number", TypeDescription.createInt());
  }

  TypeDescription tableSchema() {
    return schema(column -> columns.get(column).name());
  }

  OrcFileWriter createStaged(Location file) {
    return create(file, stagedSchema(), forInsert);
  }

  OrcFileWriter createForTable(Location file) {
    return create(file, tableSchema(), forTable);
  }

  Reader open(Location file) throws IOException {
    return OrcFile.createReader(
        file.path(),
        OrcFile.readerOptions(forInsert)
            .filesystem(file.fileSystem())
            .useUTCTimestamp(true)
            .convertToProlepticGregorian(true));
  }

  private OrcFileWriter create(Location file, TypeDescription schema, Configuration settings) {
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(settings)
            .fileSystem(file.fileSystem())
            .setSchema(schema)
            .memory(memory)
            .bufferSize(BUFFER_BYTES)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    return new OrcFileWriter(
        file, file.attempt("write", () -> OrcFile.createWriter(file.path(), options)));
  }

  private TypeDescription schema(IntFunction<String> name) {
    TypeDescription schema = TypeDescription.createStruct();
    for (int i = 0; i < columns.size(); i++) {
      schema.addField(
          name.apply(i), TypeDescription.fromString(StagedTypes.spell(columns.get(i).type())));
    }
    return schema;
  }

  private static Configuration settings() {
    Configuration settings = new Configuration(false);
    // ORC's default, zstd, is unknown to Hive 3.
    OrcConf.COMPRESS.setString(settings, CompressionKind.SNAPPY.name());
    // Dictionaries take a quarter of the time, and Snappy finds most of the same repeats.
    OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.setDouble(settings, 0);
    OrcConf.ROWS_BETWEEN_CHECKS.setLong(settings, 1);
    return settings;
  }
}
