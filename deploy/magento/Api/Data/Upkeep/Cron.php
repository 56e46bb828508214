<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

class Cron
{
    public function __construct(
        private readonly CronPulse $pulse,
        private readonly array $jobs,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\CronPulse */
    public function getPulse(): CronPulse
    {
        return $this->pulse;
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\CronJob[] */
    public function getJobs(): array
    {
        return $this->jobs;
    }
}
