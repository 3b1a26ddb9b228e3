package restate.engines;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import restate.testing.TestPipeline;

/** The part of {@link EnginesIT} that needs no server but Hive, for each writer of Parquet. */
@Tag("slow")
class DuckDbIT {
  @ParameterizedTest
  @EnumSource(names = {"STAGED_PARQUET", "FILES_PARQUET"})
  void findsEveryValueByPath(Storage storage) {
    TypedTable table = TypedTable.fill(storage, TestPipeline.create());

    table.expect(DuckDb.read(table.pipeline().tableFolder(""), "America/Sao_Paulo"));
  }
}
