"""Every comparison with transformers, in one run."""

from bench import commands, passes

if __name__ == "__main__":
    passes.main([])
    print("\nIn bf16")
    passes.main(["--bf16", "--workloads", "mix"])
    commands.main([])
