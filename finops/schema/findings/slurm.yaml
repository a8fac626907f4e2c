slurm_gap:
  severity: warning
  meaning: No answer of `sacct` covers a part of the day. What no known job held in it is booked to `__unobserved__`.
  cure: Run the day again, or save its jobs again after the day has ended.
slurm_export_incomplete:
  severity: warning
  meaning: A saved answer of `sacct` may lack jobs, whose time is then booked as idle.
  cure: Save it with `--allusers --allocations --duplicates` and the documented columns, or use `slurm.command`.
slurm_time_guessed:
  severity: warning
  meaning: An answer of `sacct` leaves open which days it covers, or when some jobs began or ended.
  cure: Save a file for each `{date}`, with `ElapsedRaw` and `TimelimitRaw`, under `SLURM_TIME_FORMAT=%s`.
slurm_zone_assumed:
  severity: info
  meaning: "`sacct` gave its times without a zone, and they were read as UTC."
  cure: Set `slurm.timezone` to the zone in which `sacct` ran, and run the days again.
runaway_job:
  severity: warning
  meaning: A job is far past its time limit, so its end was probably lost. It is charged only up to that limit.
  cure: Mend it with `sacctmgr show runawayjobs`, and run its days again with `--replace-inputs`.
slurm_job_withdrawn:
  severity: warning
  meaning: A job was stored while it ran, and a later answer for the day lacks it. It is still charged.
  cure: If Slurm has since moved its end before the day, run the day again with `--replace-inputs`.
slurm_job_unsized:
  severity: warning
  meaning: A job's record lacks its nodes or its resources, or they disagree.
  cure: Look at the job with `sacct --jobs`, and save the day again with whole `NodeList` and `AllocTRES` columns.
slurm_memory_untracked:
  severity: info
  meaning: Jobs have no memory in `AllocTRES`, so the RAM that they used is booked as idle.
  cure: Let Slurm allocate memory, as with `CR_Core_Memory`, or give RAM no weight in the class's `split`.
slurm_gpus_untracked:
  severity: warning
  meaning: Jobs ran on nodes with GPUs, and none shows one, or none shows a shard. Slurm records them only if it is told to.
  cure: Add `gres/gpu`, each type and `gres/shard` to `AccountingStorageTRES`, for jobs from then on. If it has them, set `slurm.gpus_tracked`.
slurm_no_jobs:
  severity: info
  meaning: "`sacct` answered without any job, so the day is idle."
  cure: If jobs ran, check `PrivateData` and `PurgeJobAfter` in `slurmdbd.conf`, and who runs `sacct`.
account_tree_missing:
  severity: warning
  meaning: Rules select on `account`, and the ancestors of some accounts that none of them matches are not known.
  cure: Save the list of `sacctmgr` under `slurm.account_files`, or set `slurm.account_command`, and run the day again.
cards_read_twice:
  severity: warning
  meaning: Slurm and Kubernetes seem to tell of the same machines, which are then paid for or held twice.
  cure: Put `slurm` in the entry of the Kubernetes cluster, list each machine once, and export the worker pods' labels.
