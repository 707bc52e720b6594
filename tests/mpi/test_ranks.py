"""What a process makes of its launcher's variables."""

import json
import os
import platform
import sys
import unittest

from support import WRAPPER, ProgramTest

PROGRAM = sys.argv[1]
OPEN_MPI = dict(OMPI_COMM_WORLD_RANK="2", OMPI_COMM_WORLD_SIZE="3", PMIX_NAMESPACE="77")
BATCH = dict(SLURM_JOB_ID="9", SLURM_PROCID="0", SLURM_NTASKS="8")
STEP = BATCH | dict(SLURM_PROCID="5", SLURM_STEP_ID="0", SLURM_STEP_NUM_TASKS="8")
# The tests themselves may run inside a job.
OUTSIDE = {name: None for name in os.environ if name.startswith(("OMPI_", "PMI", "SLURM_"))}


class Ranks(ProgramTest):
    def start(self, env, *argv):
        return self.run_program(PROGRAM, *argv, env=OUTSIDE | {"GFLOPS_PEAK": "f64=50"} | env)

    def roles(self, env, *argv):
        """By the name of each file that was written."""
        for path in self.folder.iterdir():
            path.unlink()
        self.start({"GFLOPS_OUT": "p.json"} | env, *argv)
        return {
            path.name: json.loads(path.read_text()).get("job") for path in self.folder.iterdir()
        }

    def test_each_launcher(self):
        for env, *expected in [
            (OPEN_MPI, "openmpi", 2, 3),
            (STEP | OPEN_MPI, "openmpi", 2, 3),
            (STEP | dict(PMI_RANK="1", PMI_SIZE="16"), "pmi", 1, 16),
            (STEP | dict(PMIX_RANK="5"), "slurm", 5, 8),
            (BATCH | dict(PMIX_RANK="4", PMIX_NAMESPACE="x"), "pmix", 4, None),
            (dict(OMPI_COMM_WORLD_RANK="0"), "openmpi", 0, None),
            (BATCH | dict(PMI_RANK="1"), "pmi", 1, None),
            (dict(SLURM_PROCID="2"), "slurm", 2, None),
            (BATCH | dict(SLURM_STEP_ID="0"), "slurm", 0, 8),
        ]:
            role = self.roles(env)[f"p.{expected[1]}.json"]
            self.assertEqual([role["launcher"], role["rank"], role.get("size")], expected)

    def test_who_is_no_rank(self):
        alone = STEP | dict(OMPI_COMM_WORLD_RANK="0", OMPI_COMM_WORLD_SIZE="1")
        for env in {}, alone, dict(PMI_RANK="x", PMI_SIZE="2"):
            self.assertEqual(self.roles(env), {"p.json": None})

    def test_a_batch_script_is_a_rank_only_beside_others(self):
        batch = BATCH | {"SLURM_NTASKS": "2", "GFLOPS_OUT": "p.json"}
        self.assertNotIn("(rank ", self.start(BATCH).stderr)
        self.start(batch)
        self.assertNotIn("job", self.report("--watch", "."))
        self.start(batch | {"SLURM_JOB_ID": "10", "GFLOPS_OUT": "other"})
        self.gflops("merge", "-o", "both", "p.json", "other")
        self.assertTrue(self.report("both")["complete"])

        self.gflops("merge", "-o", "early", "p.json")
        self.start(batch | {"SLURM_PROCID": "1"})
        for given in ["--watch", "."], ["early", "p.1.json"]:
            report = self.report(*given)
            ranks = [(own["rank"], own["flop"]) for own in report["job"]["per_rank"]]
            self.assertEqual((ranks, report["complete"]), ([(0, 1000), (1, 1000)], True))

    def test_the_id_is_that_of_the_job(self):
        def id_of(env):
            (role,) = self.roles(env).values()
            return role["id"]

        self.assertEqual(id_of(STEP), id_of(STEP | dict(SLURM_PROCID="6")))
        others = [STEP, STEP | dict(SLURM_STEP_ID="1"), STEP | dict(SLURM_RESTART_COUNT="1")]
        others += [OPEN_MPI, OPEN_MPI | dict(PMIX_NAMESPACE="78")]
        others += [BATCH | dict(PMI_RANK="1", SLURM_JOB_ID=job) for job in "12"]
        self.assertEqual(len(set(map(id_of, others))), len(others))

    def test_host_and_cpus(self):
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, {max(allowed)})
        role = self.roles(OPEN_MPI)["p.2.json"]
        self.assertEqual((role["host"], role["cpus"]), (platform.node(), str(max(allowed))))

    def test_a_child_is_not_the_rank(self):
        for mode in ["fork"] if WRAPPER else ["fork", "exec"]:
            roles = self.roles(OPEN_MPI, mode)
            self.assertNotIn("child", roles.pop("p.2.json"))
            (role,) = roles.values()
            self.assertEqual((role["child"], role["rank"]), (True, 2))
            (own,) = self.report(".")["job"]["per_rank"]
            self.assertEqual((own["rank"], own["flop"]), (2, 1010))

    def test_without_a_file_every_rank_prints_its_table(self):
        self.assertIn("(rank 2 of 3)", self.start(OPEN_MPI).stderr)
        self.assertIn("(rank 5 of 8)", self.start(STEP).stderr)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
