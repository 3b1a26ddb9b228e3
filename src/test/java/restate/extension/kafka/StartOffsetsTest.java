package restate.extension.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class StartOffsetsTest {
  @Test
  void brokerWithoutTopicIdsCanBeUpgraded() {
    String id = Uuid.ONE_UUID.toString();
    assertThat(StartOffsets.mayBeSame("AAAAAAAAAAAAAAAAAAAAAA", id)).isTrue();
    assertThat(StartOffsets.mayBeSame("lN4Qm3dRSaiZ1wJ0p7yXkg", id)).isFalse();
  }
}
