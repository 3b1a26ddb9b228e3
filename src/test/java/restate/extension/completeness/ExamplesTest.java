package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.transform.Source;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.Validator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xml.sax.SAXException;
import restate.testing.TestFiles;

class ExamplesTest {
  @ParameterizedTest
  @ValueSource(strings = {"workflow.xml", "coordinator.xml", "report-coordinator.xml"})
  void oozieExampleFitsOoziesSchemas(String name) throws IOException, SAXException {
    Source[] schemas =
        Stream.of(
                "oozie-common-1.0",
                "oozie-workflow-1.0",
                "shell-action-1.0",
                "oozie-coordinator-0.5")
            .map(
                schema ->
                    new StreamSource(getClass().getResource("/" + schema + ".xsd").toString()))
            .toArray(Source[]::new);
    Validator validator =
        SchemaFactory.newInstance(XMLConstants.W3C_XML_SCHEMA_NS_URI)
            .newSchema(schemas)
            .newValidator();
    String text = TestFiles.read(Path.of("examples/oozie", name));

    validator.validate(new StreamSource(new StringReader(text)));

    assertThatThrownBy(
            () ->
                validator.validate(
                    new StreamSource(
                        new StringReader(
                            text.replaceFirst("<(kill|datasets|controls)", "<oops/><$1")))))
        .isInstanceOf(SAXException.class);
  }
}
