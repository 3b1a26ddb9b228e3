package restate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.format.protobuf.ProtobufSchema;
import restate.testing.CheckRunner;
import restate.testing.HadoopSamples;
import restate.testing.ProtobufSamples;
import restate.testing.SampleFiles;

class BinaryFormatsTest {
  private static final String EVENT = "event_time { seconds: 1484168503 nanos: 588000000 } ";
  private static final String PROTOBUF_COLUMNS =
      "note: string, kind: string, big: 'decimal(20,0)', tags: array<string>, counts: 'map<string,int>', maybe: int";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "ZLIB", "SNAPPY", "ZSTD", "LZ4"})
  void orcTypesKeepTheirMeaning(String codec) {
    CheckRunner checker =
        new CheckRunner(
            folder,
            "wall: timestamp, d: 'decimal(5,2)', f: float, l: 'array<struct<s:string>>', none: date");
    byte[] file =
        HadoopSamples.orc(
            codec,
            "struct<eventTime:timestamp with local time zone,wall:timestamp,d:decimal(4,2),f:float,l:array<struct<s:string>>,none:date>",
            batch -> {
              setTime(batch.cols[0]);
              setTime(batch.cols[1]);
              ((DecimalColumnVector) batch.cols[2]).set(0, HiveDecimal.create("1.5"));
              ((DoubleColumnVector) batch.cols[3]).vector[0] = 0.1f;
              ListColumnVector list = (ListColumnVector) batch.cols[4];
              list.lengths[0] = 2;
              list.childCount = 2;
              ((BytesColumnVector) ((StructColumnVector) list.child).fields[0])
                  .fill("é".getBytes(UTF_8));
              batch.cols[5].noNulls = false;
              batch.cols[5].isNull[0] = true;
            });

    assertThat(checker.source("zone: Europe/Berlin").rows(file))
        .containsExactly("[$T,`2017-01-11T20:01:43.588Z`,1.5,0.1,[{`s`:`é`},{`s`:`é`}],null]");
    checker.check(Arrays.copyOf(file, file.length - 1)).exits(3).says("truncated or corrupt");
  }

  /** The file is from pyarrow, whose writer records no calendar. */
  @Test
  void orcFromAnotherWriterKeepsItsEarlyDates() {
    assertThat(
            new CheckRunner(folder, "day: date")
                .rows(
                    Base64.getDecoder()
                        .decode(
                            "T1JDCgYSBAgBUAAKIQoCAAASGwgBEhUIyISx9bFWEMiEsfWxVhjIhLH1sVZQAAoUCgIAABIOCAE6CAjz"
                                + "5FcQ8+RXUAB6AAKzHqxCSG4AFfJzCgYIBhAAGAgKBggGEAEYIwoGCAYQAhgWCgYIARABGAgKBggBEAIY"
                                + "BRIECAAQABIECAIQABIECAIQABoDR01UCjMKBAgBUAAKGwgBEhUIyISx9bFWEMiEsfWxVhjIhLH1sVZQ"
                                + "AAoOCAE6CAjz5FcQ8+RXUAAIAxCNARoKCAMQQRgNID8oASIdCAwSAgECGgpldmVudF90aW1lGgNkYXkg"
                                + "ACgAMAAiCAgEIAAoADAAIggIDyAAKAAwADABOgQIAVAAOhsIARIVCMiEsfWxVhDIhLH1sVYYyISx9bFW"
                                + "UAA6DggBOggI8+RXEPPkV1AAQJBOSAFiBTIuMi4yCIUBEAAYgIAEIgIADCg1MAaC9AMDT1JDGA==")))
        .containsExactly("[$T,`0001-01-01`]");
  }

  @Test
  void orcOfOldHiveGoesByPosition() {
    byte[] file =
        HadoopSamples.orc(
            "NONE", "struct<_col0:timestamp,_col1:int>", batch -> setTime(batch.cols[0]));

    assertThat(new CheckRunner(folder, "n: int").rows(file)).containsExactly("[$T,0]");
  }

  @Test
  void parquetHalfPrecisionIsANumber() {
    byte[] file =
        SampleFiles.parquet(
            "SNAPPY",
            "required int64 event_time (TIMESTAMP(MILLIS,true)); required fixed_len_byte_array(2) h (FLOAT16);",
            record ->
                record
                    .append("event_time", 1_484_168_503_588L)
                    .append("h", Binary.fromConstantByteArray(new byte[] {0x55, (byte) 0xb5})));

    assertThat(new CheckRunner(folder, "h: double").rows(file))
        .containsExactly("[$T,-0.333251953125]");
  }

  @Test
  void protobufTypesKeepTheirMeaning() {
    CheckRunner checker = new CheckRunner(folder, PROTOBUF_COLUMNS).protobuf("");
    String full =
        EVENT
            + "note: 'é' kind: BUY big: 18446744073709551615 tags: 'a' counts { key: 'k' } maybe { }";
    List<String> rows =
        List.of(
            "[$T,`é`,`BUY`,18446744073709551615,[`a`],{`k`:0},0]", "[$T,``,`VIEW`,0,[],{},null]");
    byte[] file = ProtobufSamples.delimited(full, EVENT);

    assertThat(checker.rows(file)).isEqualTo(rows);
    assertThat(
            checker.rows(
                HadoopSamples.sequenceFile(
                    "NONE",
                    Stream.of(full, EVENT)
                        .map(text -> ProtobufSamples.event(text).toByteArray())
                        .toList())))
        .isEqualTo(rows);
    checker.check(Arrays.copyOf(file, file.length - 1)).exits(3).says("message 2 is incomplete");
  }

  @Test
  void protobufFieldThatTheDescriptorLacksIsNotLostInSilence() {
    byte[] message =
        Bytes.concat(ProtobufSamples.event(EVENT).toByteArray(), new byte[] {9 << 3, 1});
    byte[] file = Bytes.concat(new byte[] {(byte) message.length}, message);

    new CheckRunner(folder, PROTOBUF_COLUMNS)
        .protobuf("")
        .check(file)
        .exits(3)
        .says("no column for the field \"#9\"");
  }

  @Test
  void recordedSchemaHasOnlyTheTypesThatItNeeds() {
    ProtobufSchema schema =
        ProtobufSchema.of(ProtobufSamples.DESCRIPTORS.toByteArray(), "shop.Event");

    assertThat(schema.link().getFile().getMessageTypes()).hasSize(1);
    assertThat(schema.indexes()).containsExactly(1);
    assertThatThrownBy(() -> ProtobufSchema.of(ProtobufSamples.DESCRIPTORS.toByteArray(), "Event"))
        .hasMessageContaining("shop.Event");
  }

  private static void setTime(ColumnVector vector) {
    ((TimestampColumnVector) vector).time[0] = 1_484_168_503_588L;
    ((TimestampColumnVector) vector).nanos[0] = 588_000_000;
  }
}
