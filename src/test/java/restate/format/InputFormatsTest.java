package restate.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CheckRunner;
import restate.testing.SampleFiles;

class InputFormatsTest {
  private static final String AVRO_TIME =
      "{'name':'event_time','type':{'type':'long','logicalType':'timestamp-millis'}}";
  private static final String LINE = CheckRunner.TIME + "\ta\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "bzip2", "zstd"})
  void everyMemberIsReadAndEveryCutIsNoticed(String kind) {
    CheckRunner checker = new CheckRunner(folder, "s: string").source("max-rejects: 100%");
    byte[] whole = SampleFiles.compressed(kind, LINE, LINE + LINE);
    int first = SampleFiles.compressed(kind, LINE).length;

    assertThat(checker.rows(whole)).hasSize(3);
    IntStream.range(10, whole.length)
        .filter(length -> length != first)
        .forEach(
            length ->
                checker.check(Arrays.copyOf(whole, length)).exits(3).says("truncated or corrupt"));
    whole[whole.length - 20] ^= 1;
    checker.check(whole).exits(3).says("truncated or corrupt");
  }

  @Test
  void jsonFieldsAreMatchedByNameAndFillNestedColumns() {
    CheckRunner checker =
        new CheckRunner(
            folder,
            "id: bigint, tags: array<string>, m: 'map<int,double>', who: 'struct<user_id:int,at:date>', raw: string");
    String line =
        "{'Who':{'at':'2017-01-11','userId':'7'},'raw':{'a':[1.50,true]},'m':{'1':2},'tags':['x',null],'ID':9007199254740993,'eventTime':1484168503.588}";

    assertThat(
            checker.rows(line.replace('\'', '"') + "\n\n{\"event_time\":\"$T\",\"unknown\":null}"))
        .containsExactly(
            "[$T,9007199254740993,[`x`,null],{`1`:2.0},{`user_id`:7,`at`:`2017-01-11`},`{\\\"a\\\":[1.50,true]}`]",
            "[$T,null,null,null,null,null]");
    assertThat(checker.rows("event_time,tags\n$T,\"[\"\"x\"\"]\"\n"))
        .containsExactly("[$T,null,[`x`],null,null,null]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'event_time':'$T','n':12.7} | not a bigint",
        "{'event_time':'$T','n':[1]} | not a bigint",
        "{'event_time':'$T','n':1,'n':2} | Duplicate field",
        "{'event_time':'$T','n':1,'N':2} | is there twice",
        "{'event_time':'$T','x':1} | no column for the field \"x\"",
        "{'event_time':'$T','s':{'b':1}} | no column for the field \"b\"",
        "{'event_time':'$T','s':{'a':'\\ud800'}} | half of a surrogate pair",
        "{'event_time':'$T'} 1 | not valid JSON",
        "{'n':1} | event_time is missing",
        "{'event_time':'$T','n':1 | it is truncated"
      })
  void jsonThatDoesNotFitIsNamed(String line, String message) {
    new CheckRunner(folder, "n: bigint, s: 'struct<a:string>'")
        .check(line.replace('\'', '"'))
        .exits(3)
        .says(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "bzip2", "zstandard"})
  void avroFollowsItsResolutionRules(String codec) {
    CheckRunner checker =
        new CheckRunner(
            folder,
            "n: bigint, f: double, old_name: string, text: string, bytes: binary, d: 'decimal(5,2)', e: string,"
                + " local: timestamp, l: 'array<struct<day:date>>', later: int");
    byte[] file =
        SampleFiles.avro(
            codec,
            AVRO_TIME
                + ",{'name':'n','type':['null','int']},{'name':'f','type':'float'},"
                + "{'name':'new_name','aliases':['old_name'],'type':'string'},{'name':'text','type':'bytes'},"
                + "{'name':'bytes','type':'string'},{'name':'d','type':{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}},"
                + "{'name':'e','type':{'type':'enum','name':'k','symbols':['ON']}},"
                + "{'name':'local','type':{'type':'long','logicalType':'local-timestamp-micros'}},"
                + "{'name':'l','type':{'type':'array','items':{'type':'record','name':'r','fields':[{'name':'day','type':{'type':'int','logicalType':'date'}}]}}}",
            "{'event_time':1484168503588,'n':{'int':5},'f':0.1,'new_name':'x','text':'hi','bytes':'hi','d':'}','e':'ON','local':3600000001,'l':[{'day':1}]}");

    assertThat(checker.source("zone: Europe/Berlin").rows(file))
        .containsExactly(
            "[$T,5,0.10000000149011612,`x`,`hi`,`aGk=`,1.25,`ON`,`1970-01-01T00:00:00.000001Z`,[{`day`:`1970-01-02`}],null]");
  }

  @Test
  void avroThatIsCutInsideABlockIsRefused() {
    CheckRunner checker = new CheckRunner(folder, "n: int").source("max-rejects: 100%");
    String record = "{'event_time':1484168503588}";
    byte[] whole = SampleFiles.avro("null", AVRO_TIME, record, record);

    for (int length = SampleFiles.avro("null", AVRO_TIME, record).length + 1;
        length < whole.length;
        length++) {
      checker.check(Arrays.copyOf(whole, length)).exits(3).says("truncated or corrupt");
    }
    assertThat(checker.rows(SampleFiles.avro("null", AVRO_TIME))).isEmpty();
  }

  @Test
  void avroRejectHasItsNumberAndItsValuesAsJson() {
    CheckRunner checker = new CheckRunner(folder, "n: tinyint");

    checker
        .check(
            SampleFiles.avro(
                "null",
                AVRO_TIME + ",{'name':'n','type':'int'}",
                "{'event_time':0,'n':1}",
                "{'event_time':0,'n':300}"))
        .exits(3)
        .says("line 2: n is \"300\", which is out of range");

    assertThat(checker.report().at("/rejects/0/raw").asText())
        .isEqualTo("{\"event_time\":\"1970-01-01T00:00:00Z\",\"n\":300}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"})
  void parquetLogicalTypesKeepTheirMeaning(String codec) {
    CheckRunner checker =
        new CheckRunner(
            folder,
            "old: timestamp, u: bigint, d: 'decimal(5,2)', s: string, l: array<int>, two: array<int>, m: 'map<int,string>', none: int");
    byte[] file =
        SampleFiles.parquet(
            codec,
            "required int64 Event_Time (TIMESTAMP(NANOS,true)); required int96 old; required int32 u (INTEGER(32,false));"
                + " required int32 d (DECIMAL(4,2)); required binary s (STRING); optional int32 none;"
                + " optional group l (LIST) { repeated group list { optional int32 element; } }"
                + " optional group two (LIST) { repeated int32 array; }"
                + " optional group m (MAP) { repeated group key_value { required int32 key; optional binary value (STRING); } }",
            record -> {
              record
                  .append("Event_Time", 1_484_168_503_588_000_000L)
                  .append("old", new NanoTime(2_440_589, 1));
              record.append("u", -1).append("d", -125).append("s", Binary.fromString("日本"));
              Group list = record.addGroup("l");
              list.addGroup("list").append("element", 1);
              list.addGroup("list");
              record.addGroup("two").append("array", 2);
              record.addGroup("m").addGroup("key_value").append("key", 3).append("value", "v");
            });

    assertThat(checker.rows(file))
        .containsExactly(
            "[$T,`1970-01-02T00:00:00.000000001Z`,4294967295,-1.25,`日本`,[1,null],[2],{`3`:`v`},null]");
    checker
        .source("max-rejects: 100%")
        .check(Arrays.copyOf(file, file.length - 1))
        .exits(3)
        .says("truncated or corrupt");
  }

  @Test
  void fileOfAnotherKindIsNamed() {
    CheckRunner checker = new CheckRunner(folder, "s: string").source("max-rejects: 100%");

    checker.check("PK\3\4rest").exits(3).says("zip data is truncated or corrupt");
    checker.check(new byte[500]).exits(3).says("it is not text");
    checker.check(LINE + "\0".repeat(50)).exits(3).says("ends in NUL bytes");
    assertThat(checker.rows("$T\1k\3v\2l\3w\2m\3x\n")).as("Hive's own delimiters").hasSize(1);
    checker.source("format: avro").check(LINE).exits(3).says("it is not avro");
  }
}
