#include "domsweep/cli/cli.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "commands.hpp"
#include "domsweep/cluster/launch.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/job.hpp"
#include "jobs/outputs/output.hpp"
#include "jobs/outputs/versions.hpp"

namespace domsweep::cli {
namespace {

constexpr int max_count = 4096;
constexpr int max_simulated_ranks = 1 << 20;

void add_config_options(CLI::App& command, Options& options) {
  command.add_option("config", options.config, "The study, a TOML file")
      ->required()
      ->type_name("FILE");
}

void add_shorthand(CLI::App& command, Options& options) {
  Shorthand& given = options.shorthand;
  command
      .add_option("config", options.config,
                  "A TOML file, in place of the next options or beside them")
      ->type_name("FILE");
  command
      .add_option("--target", given.target,
                  "Your labelled rows, if you have any. Those with no label may be selected")
      ->type_name("PATH");
  command
      .add_option("--source", given.sources,
                  "Rows to choose from, which need no labels; may be repeated")
      ->type_name("PATH");
  command
      .add_option("--labelled", given.labelled, "Selected rows, with their labels; may be repeated")
      ->type_name("PATH");
  command
      .add_option("--test", given.test,
                  "Labelled rows to score on, which are never trained on or selected")
      ->type_name("PATH");
  command.add_option("--budget", given.values["select.budget"], "Rows to select [500]")
      ->type_name("N");
  command.add_option("--method", given.values["select.method"],
                     "How to rank them [herding; margin for tagging, knn-qc for QA]");
  command.add_option("--pool", given.values["split.pool"], "Rows to consider from each source")
      ->type_name("N");
  command.add_option("--model", given.values["model.name"], "A hub id, a folder, or builtin:tiny");
  command.add_option("--embedding", given.values["embedding.name"],
                     "The sentence encoder: a hub id, a folder, or builtin:hashed");
  command.add_option("--task", given.values["task"], "classification, multilabel, qa or tagging");
}

void add_overrides(CLI::App& command, Options& options) {
  command.add_option("--set", options.overrides, "Override a key of the config; may be repeated")
      ->type_name("section.key=VALUE")
      ->allow_extra_args(false);
  for (const std::string role : {"text", "label", "text_pair"}) {
    command
        .add_option_function<std::string>(
            role == "text_pair" ? "--text-pair" : "--" + role,
            [&options, role](const std::string& column) { options.set_column(role, column); },
            "The " + role + "'s column, in every file that has it")
        ->type_name("NAME");
  }
}

void add_out(CLI::App& command, Options& options) {
  command
      .add_option("--out", options.out,
                  "The output folder [out/<the config's or the target's name>]")
      ->type_name("DIR");
}

void add_folder(CLI::App& command, Options& options) {
  command.add_option("out", options.out, "The output folder")->required()->type_name("DIR");
}

void add_machine_options(CLI::App& command, Options& options) {
  add_overrides(command, options);
  command.add_option("--device", options.device, "Where to compute [auto]")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  command
      .add_option(
          "--threads", options.threads,
          "Threads per rank, all on one task [the rank's share of the cores, split among tasks]")
      ->envname("OMP_NUM_THREADS")
      ->check(CLI::Range(1, max_count));
}

void add_work_options(CLI::App& command, Options& options) {
  add_out(command, options);
  add_machine_options(command, options);
}

void add_ranks(CLI::App& command, Options& options) {
  command.add_option("--ranks", options.ranks, "Start this many MPI ranks on this machine [1]")
      ->check(CLI::Range(1, max_count));
}

void add_job_options(CLI::App& command, Options& options) {
  add_work_options(command, options);
  command.add_flag("--no-report", options.no_report, "Draw no report at the end")
      ->envname("DOMSWEEP_NO_REPORT");
  command.add_option("--slurm-records", options.slurm_records)->group("");
  add_ranks(command, options);
}

void add_inspect_options(CLI::App& command, Options& options) {
  command.add_option("job", options.job, "The job")
      ->required()
      ->check(CLI::IsMember({"grid", "search"}));
  add_folder(command, options);
  jobs::Inspection& wanted = options.inspection;
  command.add_option("conditions", wanted.conditions, "Which rows of its CSV file [all]")
      ->type_name("COLUMN=VALUE");
  command
      .add_option("--predictions", wanted.predictions,
                  "Write each dev and test row's label and prediction")
      ->type_name("FILE");
  command.add_option("--classes", wanted.classes, "Write each class's precision, recall and F1")
      ->type_name("FILE");
}

void add_tflops(CLI::App& command, Options& options) {
  command
      .add_option("--tflops", options.tflops,
                  "A rank's speed in TFLOP/s, instead of timing it here")
      ->check(CLI::PositiveNumber);
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", jobs::describe_versions);
    app_.require_subcommand(1);
    app_.footer(
        "Exit codes: 0 all done, 1 some work failed, 2 bad usage, config or data, 75 stopped "
        "early. Running a job again resumes it.");

    add_job_options(add("demo", "A small grid and search on generated domains", "--ranks 2", demo),
                    options_);

    CLI::App& fetch_command =
        add("fetch", "Download the models and the data", "configs/laptop.toml", fetch);
    add_config_options(fetch_command, options_);
    add_overrides(fetch_command, options_);

    CLI::App& check_command =
        add("check", "Read the data, and describe each domain", "study.toml", check);
    add_shorthand(check_command, options_);
    add_out(check_command, options_);
    add_overrides(check_command, options_);

    CLI::App& plan_command = add("plan", "Count the work and what is done, and estimate the rest",
                                 "study.toml --json", plan);
    add_config_options(plan_command, options_);
    add_work_options(plan_command, options_);
    plan_command
        .add_option("--ranks", options_.rank_counts,
                    "Numbers of ranks to simulate [1, 2, 4 and on]")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, max_simulated_ranks));
    add_tflops(plan_command, options_);
    plan_command.add_flag("--json", options_.json, "Print JSON");

    for (const jobs::Job* job : jobs::all_jobs()) {
      const bool selects = job->use == config::Use::selection;
      CLI::App& command =
          add(job->name, job->purpose,
              selects ? "--target mine.csv --source a.csv --source b.jsonl --budget 500"
                      : "study.toml --ranks 4 --set train.epochs=2",
              [job](const Options& options) { return run(*job, options); });
      (selects ? add_shorthand : add_config_options)(command, options_);
      command.get_option("config")->required(false);  // --set can say it all.
      add_job_options(command, options_);
    }

    CLI::App& predict_command =
        add("predict", "Label a file with a saved model, or with one from the hub",
            "out/mine/model new.csv --output answers.csv", predict);
    predict_command.add_option("model", options_.model, "A folder or a hub id")
        ->required()
        ->type_name("MODEL");
    predict_command.add_option("input", options_.input, "The rows, which need no labels")
        ->required()
        ->type_name("PATH");
    predict_command
        .add_option("--output", options_.out,
                    "Their columns, then prediction and confidence; .csv or .jsonl")
        ->required()
        ->type_name("FILE");
    predict_command.add_flag_callback(
        "--int8", [this] { options_.overrides.emplace_back("inference.precision=int8"); },
        "On a CPU, compute in 8 bits: faster, and a few close calls change");
    add_machine_options(predict_command, options_);
    add_ranks(predict_command, options_);

    CLI::App& scaling_command =
        add(jobs::scaling_name, "Measure strong and weak scaling over numbers of ranks",
            "study.toml --set 'scaling.ranks=[1,2,4]'", scaling);
    add_config_options(scaling_command, options_);
    add_job_options(scaling_command, options_);
    scaling_command.add_flag("--no-table", options_.no_table)->group("");

    CLI::App& submit_command = add("submit", "Send a job to Slurm, to run until it is done",
                                   "search study.toml --set slurm.nodes=4", submit);
    submit_command.add_option("job", options_.job, "The job")
        ->required()
        ->check(CLI::IsMember(jobs::job_names()));
    add_config_options(submit_command, options_);
    add_work_options(submit_command, options_);
    add_tflops(submit_command, options_);
    submit_command.add_flag("--dry-run", options_.dry_run,
                            "Print the batch script, and queue nothing");

    add_folder(
        add("status", "Progress and failures of the jobs in an output folder", "out/study", status),
        options_);
    add_folder(
        add("report", "Draw the report, even of a job that has not ended", "out/study", report),
        options_);
    add_inspect_options(
        add("inspect", "Per-class scores and per-example predictions of some runs",
            "grid out/study target=books method=knn --predictions knn.csv", inspect),
        options_);
    CLI::App& clean_command =
        add("clean", "Free the space of what can be made again", "out/study --dry-run", clean);
    add_folder(clean_command, options_);
    clean_command.add_flag("--all", options_.cleans_all,
                           "Also delete what a rerun would have to compute again");
    clean_command.add_flag("--dry-run", options_.dry_run, "Only say how much it would free");
    add("doctor", "Check this machine's GPUs, MPI and Slurm, and print what a bug report needs",
        "> doctor.txt", doctor)
        .add_flag("--mpi-only", options_.mpi_only)
        ->group("");
  }

  ExitCode dispatch(int argc, const char* const* argv) {
    options_.arguments.assign(argv + 1, argv + argc);
    if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names_, argv[1]) == 0) {
      throw InputError("unknown command {}; {}", quote(argv[1]), suggest(argv[1], names_));
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? ExitCode::done : ExitCode::bad_input;
    }
    return chosen_(options_);
  }

 private:
  using Command = std::function<ExitCode(const Options&)>;

  CLI::App& add(const std::string& name, const std::string& purpose, std::string_view example,
                Command command) {
    names_.push_back(name);
    return *app_.add_subcommand(name, purpose)
                ->footer(fmt::format("Example: domsweep {} {}", name, example))
                ->callback([this, command = std::move(command)] { chosen_ = command; });
  }

  CLI::App app_{"Multi-domain active learning: which rows of other domains are worth labelling?",
                "domsweep"};
  Options options_;
  std::vector<std::string> names_;
  Command chosen_;
};

}  // namespace

ExitCode reporting_errors(const std::function<ExitCode()>& command, bool speak) {
  const auto report = [&](const std::exception& error, ExitCode code) {
    if (speak) fmt::print(stderr, "domsweep: {}\n", error.what());
    return code;
  };
  try {
    return command();
  } catch (const InputError& error) {
    return report(error, ExitCode::bad_input);
  } catch (const Stopped& error) {
    return report(error, ExitCode::stopped);
  } catch (const std::exception& error) {
    return report(error, ExitCode::failed);
  }
}

int main(int argc, const char* const* argv) {
  cluster::remove_stale_openmp_registration();
  // In a pipe too, so that results and messages keep their order in a shared log.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return static_cast<int>(reporting_errors([&] { return Parser().dispatch(argc, argv); }));
}

}  // namespace domsweep::cli
