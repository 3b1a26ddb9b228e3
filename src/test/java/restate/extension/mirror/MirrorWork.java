package restate.extension.mirror;

import java.util.Optional;
import restate.config.Address;
import restate.extension.RunContext;
import restate.extension.RunSpec;

/** The work of the mirror's commands, for the simulation, which has no command line. */
public final class MirrorWork {
  public static final RunSpec SPEC = RunSpec.loading("mirror").choosingFiles(false);

  private MirrorWork() {}

  public static void load(RunContext context) {
    MirrorLoad.catchUp(context, primary(context), Optional.empty());
  }

  public static void follow(RunContext context) {
    MirrorRoles.follow(context, primary(context));
  }

  public static void promote(RunContext context) {
    MirrorRoles.promote(context, false);
  }

  private static Address primary(RunContext context) {
    return context.settings().section(MirrorSettings.class).orElseThrow().of();
  }
}
