package restate;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import restate.app.InstalledExtensions;
import restate.command.CommandRunner;
import restate.extension.Extension;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.sql.Template;
import restate.storage.Location;
import restate.table.SqlEngine;
import restate.testing.TestFiles;

/** Holds the code to the rules in docs/architecture.md. */
class ArchitectureTest {
  /**
   * A package may use only those on later lines. A name takes in the folders below it that have no
   * line of their own. With a star, each folder below it counts on its own.
   */
  private static final List<String> LAYERS =
      List.of(
          "app",
          "extension.* table.hive table.iceberg",
          "cli",
          "command",
          "command.*",
          "extension",
          "commit.replace",
          "reconcile",
          "commit read",
          "table archive",
          "datafile rows",
          "format",
          "report",
          "ledger sql",
          "local storage platform",
          "config",
          "expression",
          "model",
          "error");

  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("restate");

  @Test
  void dependenciesPointDownAndNeighboursDoNotUseEachOther() {
    Set<String> upward = new TreeSet<>();
    for (JavaClass user : CODE) {
      for (Dependency dependency : user.getDirectDependenciesFromSelf()) {
        JavaClass used = dependency.getTargetClass().getBaseComponentType();
        if (used.getPackageName().startsWith("restate.")
            && !unit(used).equals(unit(user))
            && layer(used) <= layer(user)) {
          upward.add(user.getName() + " uses " + used.getName());
        }
      }
    }
    assertThat(upward).isEmpty();
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("restate.(**)").should().beFreeOfCycles().check(CODE);
  }

  @Test
  void onlyTheTablesClientsAndExportsSpeakJdbc() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "restate.table.hive.client",
            "restate.table.iceberg.catalog",
            "restate.extension.export")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql", "org.apache.hive.jdbc")
        .check(CODE);
  }

  @Test
  void kernelAndTableNameNoExtension() {
    String names =
        InstalledExtensions.ALL.all().stream().map(Extension::name).collect(joining("|"));

    assertThat(sourcesMatching("(?i)\\b(" + names + ")", "commit", "table"))
        .as("Hive has deltas and Iceberg has metrics of its own")
        .allMatch(
            file ->
                file.startsWith(source("table/hive")) || file.startsWith(source("table/iceberg")));
  }

  @Test
  void everyExtensionFolderIsInTheList() {
    assertThat(
            InstalledExtensions.ALL.all().stream()
                .map(extension -> extension.getClass().getPackageName()))
        .containsExactlyInAnyOrderElementsOf(
            CODE.getPackage("restate.extension").getSubpackages().stream()
                .map(JavaPackage::getName)
                .toList());
  }

  @Test
  void onlyATableNamesALayout() {
    assertThat(sourcesMatching("LayoutName\\.(PARTITIONED|ACID)|case (PARTITIONED|ACID)", ""))
        .allMatch(file -> file.startsWith(source("table/hive")))
        .isNotEmpty();
  }

  @Test
  void onlyExtensionsNeedSql() {
    noClasses()
        .that()
        .resideOutsideOfPackages("restate.sql", "restate.table..", "restate.extension.*..")
        .should()
        .dependOnClassesThat(type(SqlEngine.class).or(type(Template.class)))
        .check(CODE);
  }

  @Test
  void kernelAndTableKnowNoRowsOrFiles() {
    noClasses()
        .that()
        .resideInAnyPackage("restate.commit", "restate.commit.lock", "restate.table..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("restate.archive..", "restate.read..")
        .check(CODE);
    noClasses()
        .that()
        .resideInAPackage("restate.table..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "restate.commit..",
            "restate.reconcile..",
            "restate.extension..",
            "restate.command..",
            "restate.cli..")
        .check(CODE);
  }

  @Test
  void kernelReadsNoRealClock() {
    assertThat(
            sourcesMatching(
                "Thread\\.sleep|Pause\\.sleep|System\\.(nanoTime|currentTime)|UUID",
                "commit",
                "platform"))
        .containsExactly(source("platform/SystemPlatform.java"));
  }

  @Test
  void onlyTheWiringKeepsAWholeContext() {
    noFields()
        .that()
        .areNotDeclaredIn(CommandRunner.class)
        .and()
        .areNotDeclaredIn(RunContext.class)
        .should()
        .haveRawType(type(RunContext.class).or(type(TableContext.class)))
        .check(CODE);
  }

  @Test
  void archiveAndKeysAreDeletedOnlyBehindTheFence() {
    noClasses()
        .that()
        .haveNameMatching(
            ".*\\.(Archive|ArchiveFolder|RejectStore|KeyStore|SampleStore|VersionCopier)")
        .should()
        .accessTargetWhere(
            target(owner(type(Location.class))).and(target(nameMatching("delete.*"))))
        .check(CODE);
  }

  /** Tests count as users, since some of them drive a package from outside. */
  @Test
  void typeIsPublicOnlyIfAnotherPackageNeedsIt() {
    Pattern imported = Pattern.compile("import (restate\\.[a-z0-9.]+\\w+)");
    Set<String> needed =
        Stream.of("src/main/java", "src/test/java")
            .flatMap(folder -> TestFiles.files(Path.of(folder)).stream())
            .flatMap(file -> imported.matcher(TestFiles.read(file)).results())
            .map(found -> found.group(1))
            .collect(toCollection(HashSet::new));
    for (JavaClass owner : CODE) {
      owner.getMembers().stream()
          .filter(member -> isPublic(owner) && isPublic(member))
          .flatMap(member -> member.getAllInvolvedRawTypes().stream())
          .filter(used -> !used.equals(owner))
          .forEach(used -> needed.add(used.getName().replaceFirst("\\$.*", "")));
    }
    assertThat(
            CODE.stream()
                .filter(type -> type.isTopLevelClass() && isPublic(type))
                .filter(type -> type.tryGetMethod("main", String[].class).isEmpty())
                .map(JavaClass::getName)
                // A task on YARN calls this by name, from another class loader.
                .filter(name -> !name.equals("restate.app.YarnTaskMain"))
                // Hadoop's S3 connector creates this by name.
                .filter(name -> !name.equals("restate.table.iceberg.catalog.CatalogKeys"))
                .filter(name -> !needed.contains(name)))
        .isEmpty();
  }

  @Test
  void everyTemplateIsInAFolderAndUsedByOneOwner() {
    for (Path template : TestFiles.files(Path.of("sql"))) {
      assertThat(template.getNameCount()).as("%s", template).isEqualTo(3);
      String owner = template.getName(1).toString();
      if (Files.isDirectory(source("extension/" + owner))) {
        assertThat(sourcesMatching("\"" + owner + "/", ""))
            .allMatch(file -> file.startsWith(source("extension/" + owner)));
      }
    }
  }

  private static boolean isPublic(HasModifiers element) {
    return element.getModifiers().contains(JavaModifier.PUBLIC);
  }

  /** Returns the folder within which classes may use one another. */
  private static String unit(JavaClass type) {
    List<String> folders = Splitter.on('.').splitToList(type.getPackageName());
    String top = folders.get(1);
    String below = top + "." + Iterables.get(folders, 2, "");
    return folders.size() > 2 && (lineOf(below) >= 0 || lineOf(top + ".*") >= 0) ? below : top;
  }

  private static int layer(JavaClass type) {
    int line = Math.max(lineOf(unit(type)), lineOf(unit(type).replaceFirst("[.].+", ".*")));
    assertThat(line).as("the layer of %s", type.getName()).isNotNegative();
    return line;
  }

  private static int lineOf(String name) {
    return Iterables.indexOf(LAYERS, line -> Splitter.on(' ').splitToList(line).contains(name));
  }

  private static List<Path> sourcesMatching(String regex, String... folders) {
    Pattern pattern = Pattern.compile(regex);
    return Stream.of(folders)
        .flatMap(folder -> TestFiles.files(source(folder)).stream())
        .filter(file -> pattern.matcher(TestFiles.read(file)).find())
        .toList();
  }

  private static Path source(String folder) {
    return Path.of("src/main/java/restate").resolve(folder);
  }
}
