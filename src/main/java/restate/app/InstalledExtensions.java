package restate.app;

import java.util.List;
import restate.extension.Extensions;
import restate.extension.completeness.CompletenessExtension;
import restate.extension.delta.DeltaExtension;
import restate.extension.kafka.KafkaExtension;
import restate.extension.metrics.MetricsExtension;
import restate.extension.rollup.RollupExtension;

/** The one list of extensions. */
public final class InstalledExtensions {
  /** The markers of completeness wait for the rollups, so that extension comes after them. */
  public static final Extensions ALL =
      new Extensions(
          List.of(
              new RollupExtension(),
              new DeltaExtension(),
              new KafkaExtension(),
              new CompletenessExtension(),
              new MetricsExtension()));

  private InstalledExtensions() {}
}
