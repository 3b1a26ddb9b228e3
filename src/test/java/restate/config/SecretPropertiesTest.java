package restate.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.error.Secrets;

class SecretPropertiesTest {
  @ParameterizedTest
  @CsvSource({
    "jdbc.sslpassphrase, '', plum-1",
    "jdbc.apiKey, '', plum-2",
    "adls.sas-token.account, '', plum-3",
    "header.Authorization, 'Bearer ', plum-4",
    "credential, 'etl:', plum-5",
    "uri, 'jdbc:postgresql://lake.invalid/c?ssl=true&pwd=', plum-6"
  })
  void whatIsNotShownIsAlsoMaskedInMessages(String key, String start, String secret) {
    assertThat(SecretProperties.isSecret(key, start + secret)).isTrue();
    SecretProperties.maskConfigured(key, start + secret);
    assertThat(Secrets.redact("It refused " + secret)).doesNotContain(secret);
  }

  @ParameterizedTest
  @CsvSource({"jdbc.allowPassword, false", "warehouse, lake-1", "header.Realm, realm-1"})
  void ordinaryValueStaysInMessages(String key, String value) {
    SecretProperties.maskConfigured(key, value);
    assertThat(Secrets.redact(value)).isEqualTo(value);
  }
}
