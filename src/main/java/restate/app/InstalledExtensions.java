package restate.app;

import java.util.List;
import restate.extension.Extensions;
import restate.extension.completeness.CompletenessExtension;
import restate.extension.delta.DeltaExtension;
import restate.extension.export.ExportExtension;
import restate.extension.kafka.KafkaExtension;
import restate.extension.metrics.MetricsExtension;
import restate.extension.mirror.MirrorExtension;
import restate.extension.rollup.RollupExtension;
import restate.extension.view.ViewExtension;

/** Lists the extensions that are part of this build. There is no other such list. */
public final class InstalledExtensions {
  /** The order matters: exports and completeness markers must come after the rollups. */
  public static final Extensions ALL =
      new Extensions(
          List.of(
              new RollupExtension(),
              new DeltaExtension(),
              new ExportExtension(),
              new MirrorExtension(),
              new KafkaExtension(),
              new ViewExtension(),
              new CompletenessExtension(),
              new MetricsExtension()));

  private InstalledExtensions() {}
}
