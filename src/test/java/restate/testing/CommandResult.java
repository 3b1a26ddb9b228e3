package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.List;
import restate.storage.Json;

/** How a command ended. */
public record CommandResult(int status, String out, String err) {
  @CanIgnoreReturnValue
  public CommandResult exits(int expected) {
    assertThat(status).as("exit status, after:%n%s%n%s", out, err).isEqualTo(expected);
    return this;
  }

  /** Checks that standard error has each of these. */
  @CanIgnoreReturnValue
  public CommandResult says(String... phrases) {
    assertThat(err).contains(phrases);
    return this;
  }

  public JsonNode json() {
    try {
      return Json.MAPPER
          .reader()
          .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(out);
    } catch (IOException e) {
      throw new AssertionError("Not one JSON value: " + out, e);
    }
  }

  /** One field of each element of an array in the JSON, as text. */
  public List<String> each(String array, String field) {
    return json().get(array).valueStream().map(element -> element.get(field).asText()).toList();
  }

  public List<String> texts(String array) {
    return json().get(array).valueStream().map(JsonNode::asText).toList();
  }

  public String errorCode() {
    return json().at("/error/code").asText();
  }
}
