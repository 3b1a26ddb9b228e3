package restate.commit;

import org.junit.jupiter.api.Tag;
import restate.testing.TestedTable;

/** The same faults on an Iceberg table, in a catalog on SQLite. */
@Tag("slow")
class IcebergStepFaultIT extends StepFaultIT {
  @Override
  TestedTable chosen() {
    return TestedTable.ICEBERG;
  }
}
