package restate.extension.export;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.sql.SQLException;

/** Carries an error of the serving database or of a temporary file out of a callback or a task. */
final class UncheckedExportException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Exception checked;

  UncheckedExportException(Exception checked) {
    super(checked);
    this.checked = checked;
  }

  void throwCause() throws SQLException, IOException {
    Throwables.throwIfInstanceOf(checked, SQLException.class);
    Throwables.throwIfInstanceOf(checked, IOException.class);
    throw this;
  }
}
