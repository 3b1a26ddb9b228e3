package restate.format.batch;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What is to be done with the field at one path. Any thread may use it. */
public final class PlannedField {
  private final Planner plan;
  private final List<String> keys;
  private final int[] slots;
  private final Handling handling;
  private final boolean opens;
  private final boolean covers;
  private final int onlySlot;
  private final Map<String, PlannedField> children = new ConcurrentHashMap<>();

  /** Decides what is done with each field of a file. */
  public interface Planner {
    PlannedField resolve(PlannedField parent, String name);

    /** Returns true if the decision about a field of this name may be cached. */
    boolean mayRemember(String name);
  }

  /** What else happens to a value, besides going to the field's slots. */
  public enum Handling {
    ACCEPT,
    /** No column takes the field, so a value in it makes the record a reject. */
    REQUIRE_EMPTY,
    /** The value goes to {@code $rest}. */
    LEAVE_OVER,
    LEAVE_OVER_UNLESS_NULL,
    /** A record that has the field cannot take the fast path. */
    GENERAL_READER
  }

  public PlannedField(
      Planner plan,
      List<String> keys,
      int[] slots,
      Handling handling,
      boolean opens,
      boolean covers) {
    this.plan = plan;
    this.keys = keys;
    this.slots = slots;
    this.handling = handling;
    this.opens = opens;
    this.covers = covers;
    this.onlySlot = slots.length == 1 && handling == Handling.ACCEPT && !opens ? slots[0] : -1;
  }

  public PlannedField child(String name) {
    PlannedField known = children.get(name);
    if (known != null) {
      return known;
    }
    PlannedField child = plan.resolve(this, name);
    if (plan.mayRemember(name)) {
      children.put(name, child);
    }
    return child;
  }

  /** Returns the names that lead from the record to this field. */
  public List<String> keys() {
    return keys;
  }

  public int[] slots() {
    return slots;
  }

  /** Returns the slot if filling it is all that there is to do, which is usual, or else -1. */
  public int onlySlot() {
    return onlySlot;
  }

  public Handling handling() {
    return handling;
  }

  /** Returns true if a path leads into this field, so that its own fields must be looked at. */
  public boolean opens() {
    return opens;
  }

  /** Returns true if the value of a field that {@link #opens} is also needed in one piece. */
  public boolean isTakenWhole() {
    return slots.length > 0 || handling == Handling.GENERAL_READER;
  }

  /** Returns true if nothing depends on the field, so that a reader may pass over it. */
  public boolean isSkipped() {
    return slots.length == 0 && handling == Handling.ACCEPT && !opens;
  }

  /** Returns true if the fields below this one need no column of their own. */
  public boolean covers() {
    return covers;
  }
}
