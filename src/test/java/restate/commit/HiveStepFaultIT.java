package restate.commit;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.RouteAndLayout;
import restate.testing.TestedTable;

/** The same faults on each route and layout of a real Hive. */
@ParameterizedClass
@MethodSource("restate.testing.RouteAndLayout#tested")
@Tag("slow")
class HiveStepFaultIT extends StepFaultIT {
  private final RouteAndLayout way;

  HiveStepFaultIT(RouteAndLayout way) {
    this.way = way;
  }

  @Override
  TestedTable chosen() {
    return TestedTable.valueOf(way.name());
  }
}
