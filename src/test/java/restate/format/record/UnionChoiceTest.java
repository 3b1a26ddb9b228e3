package restate.format.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.format.ReadHints;
import restate.format.kafka.KafkaFile;
import restate.format.kafka.WriterSchema;
import restate.model.ReadSpec;
import restate.storage.Json;
import restate.testing.CheckRunner;
import restate.testing.HadoopSamples;
import restate.testing.ReadTranscript;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;

class UnionChoiceTest {
  private static final String UNION =
      "['null',{'type':'record','name':'added','fields':[{'name':'item','type':'string'}]},"
          + "{'type':'record','name':'removed','fields':[{'name':'item','type':'string'}]}]";
  private static final String BOTH =
      "struct<added:struct<item:string>,removed:struct<item:string>>";
  private static final String ADDED = "{'added':{'item':'lamp'}}";

  @TempDir Path folder;
  private UnaryOperator<ReadSpec> history = UnaryOperator.identity();

  @Test
  void unionOfRecordsIsAStructOfItsBranches() {
    ReadTranscript rows =
        read(avro(UNION, ADDED, "{'removed':{'item':'desk'}}", "null"), "u: '" + BOTH + "'");

    assertThat(rows.values())
        .containsExactly(
            "[{'added':{'item':'lamp'},'removed':null}]",
            "[{'added':null,'removed':{'item':'desk'}}]",
            "[null]");
    assertThat(rows.fastRows()).isEqualTo(3);
  }

  @Test
  void unionsInsideArraysMapsAndRecordsKeepTheirNames() {
    String type =
        "{'type':'array','items':{'type':'map','values':{'type':'record','name':'r','fields':[{'name':'x','type':"
            + UNION
            + "}]}}}";

    assertThat(
            read(
                    avro(type, "[{'k':{'x':" + ADDED + "}}]"),
                    "u: 'array<map<string,struct<x:" + BOTH + ">>>'")
                .values())
        .containsExactly("[[{'k':{'x':{'added':{'item':'lamp'},'removed':null}}}]]");
  }

  @Test
  void branchesWithOneShortNameGoByTheirFullNames() {
    String type =
        "[{'type':'enum','name':'a.State','symbols':['ON']},{'type':'enum','name':'b.State','symbols':['ON']},'long']";

    assertThat(read(avro(type, "{'b.State':'ON'}"), "u: 'map<string,string>'").values())
        .containsExactly("[{'a_State':null,'b_State':'ON','long':null}]");
  }

  @Test
  void unionWhoseValuesTellItsBranchesApartStaysAValue() {
    assertThat(
            read(avro("['null','long','string']", "{'long':1}", "{'string':'a'}"), "u: string")
                .values())
        .containsExactly("['1']", "['a']");
  }

  @Test
  void columnsThatReadInsideTheBranchesGetTheValueAlone() {
    byte[] file = avro(UNION, ADDED);

    assertThat(read(file, "u: 'struct<item:string>'").values())
        .containsExactly("[{'item':'lamp'}]");
    assertThat(read(file, "item: {type: string, from: u.item}").values())
        .containsExactly("['lamp']");
    assertThat(read(file, "item: {type: string, from: u.added.item}").values())
        .containsExactly("['lamp']");
  }

  @Test
  void ignoredFieldInsideTheBranchesStaysOut() {
    assertThat(
            read(
                    avro(UNION, ADDED),
                    "rest: {type: string, from: $rest}}\nsource: {ignore-fields: [u.item]")
                .values())
        .containsExactly("[null]");
  }

  @Test
  void textKeepsTheNameUnlessTheTableHasRowsWithoutIt() {
    byte[] file = avro(UNION, ADDED);
    assertThat(read(file, "u: string").values().get(0)).contains("added");

    history = spec -> spec.continuing(List.of(storedByAnEarlierRelease(spec)));

    assertThat(read(file, "u: string").values()).containsExactly("['{\\'item\\':\\'lamp\\'}']");
    assertThat(read(file, "u: '" + BOTH + "'").values().get(0)).contains("'added':{'item':'lamp'}");
  }

  @Test
  void kafkaValuesKeepTheirBranches() throws IOException {
    String schema =
        ("{'type':'record','name':'e','fields':[{'name':'event_time','type':'string'},{'name':'u','type':"
                + UNION
                + "}]}")
            .replace('\'', '"');
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(new byte[] {0, 0, 0, 0, 1});
    Encoder out = EncoderFactory.get().directBinaryEncoder(value, null);
    out.writeString(CheckRunner.TIME);
    out.writeIndex(2);
    out.writeString("lamp");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    KafkaFile file = new KafkaFile(bytes, "topic", false, List.of());
    file.append(
        0,
        0,
        0,
        null,
        value.toByteArray(),
        Optional.of(new WriterSchema(WriterSchema.AVRO, schema)));
    file.finish();

    assertThat(read(bytes.toByteArray(), "u: '" + BOTH + "'").values())
        .containsExactly("[{'added':null,'removed':{'item':'lamp'}}]");
  }

  @Test
  void orcUnionOfOneTypeKeepsItsTag() {
    byte[] file =
        HadoopSamples.orc(
            "ZLIB",
            "struct<event_time:bigint,u:uniontype<int,int>>",
            batch -> {
              ((LongColumnVector) batch.cols[0]).vector[0] = 1_484_168_503L;
              UnionColumnVector union = (UnionColumnVector) batch.cols[1];
              union.tags[0] = 1;
              ((LongColumnVector) union.fields[1]).vector[0] = 7;
            });

    assertThat(read(file, "u: 'struct<tag_0:int,tag_1:int>'").values())
        .containsExactly("[{'tag_0':null,'tag_1':7}]");
    assertThat(read(file, "u: int").values()).containsExactly("[7]");
  }

  private static ReadSpec storedByAnEarlierRelease(ReadSpec spec) {
    JsonNode json = Json.MAPPER.valueToTree(spec);
    assertThat(((ObjectNode) json.get("read")).remove("named_branches")).isNotNull();
    return TestFiles.unchecked(() -> Json.MAPPER.readValue(json.toString(), ReadSpec.class));
  }

  private static byte[] avro(String type, String... values) {
    return SampleFiles.avro(
        "null",
        "{'name':'event_time','type':'string'},{'name':'u','type':" + type + "}",
        Stream.of(values)
            .map(value -> "{'event_time':'" + CheckRunner.TIME + "','u':" + value + "}")
            .toArray(String[]::new));
  }

  private ReadTranscript read(byte[] file, String columns) {
    return ReadTranscript.ofBothPaths(
        TestFiles.write(folder.resolve("file"), file),
        "file",
        "columns: {event_time: timestamp, " + columns + "}",
        ReadHints.NONE,
        history);
  }
}
