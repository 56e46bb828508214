<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

/**
 * A job, and what is left of its history in cron_schedule.
 */
class CronJob
{
    public function __construct(
        private readonly string $code,
        private readonly ?string $group,
        private readonly ?string $schedule,
        private readonly int $succeeded,
        private readonly int $failed,
        private readonly int $missed,
        private readonly int $pending,
        private readonly ?string $lastSuccessAt,
        private readonly ?string $lastFailureAt,
        private readonly ?string $lastMissAt,
        private readonly ?string $lastError,
        private readonly ?string $runningSince,
    ) {
    }

    /** @return string */
    public function getCode(): string
    {
        return $this->code;
    }

    /** @return string|null */
    public function getGroup(): ?string
    {
        return $this->group;
    }

    /** @return string|null */
    public function getSchedule(): ?string
    {
        return $this->schedule;
    }

    /** @return int */
    public function getSucceeded(): int
    {
        return $this->succeeded;
    }

    /** @return int */
    public function getFailed(): int
    {
        return $this->failed;
    }

    /** @return int */
    public function getMissed(): int
    {
        return $this->missed;
    }

    /** @return int */
    public function getPending(): int
    {
        return $this->pending;
    }

    /** @return string|null */
    public function getLastSuccessAt(): ?string
    {
        return $this->lastSuccessAt;
    }

    /** @return string|null */
    public function getLastFailureAt(): ?string
    {
        return $this->lastFailureAt;
    }

    /** @return string|null */
    public function getLastMissAt(): ?string
    {
        return $this->lastMissAt;
    }

    /** @return string|null */
    public function getLastError(): ?string
    {
        return $this->lastError;
    }

    /** @return string|null */
    public function getRunningSince(): ?string
    {
        return $this->runningSince;
    }
}
