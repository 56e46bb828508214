<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Logs;

/**
 * Each list holds the newest, first.
 */
class Files
{
    public function __construct(
        private readonly array $logs,
        private readonly int $logCount,
        private readonly array $reports,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Logs\File[] */
    public function getLogs(): array
    {
        return $this->logs;
    }

    /** @return int */
    public function getLogCount(): int
    {
        return $this->logCount;
    }

    /** @return \Storehand\Companion\Api\Data\Logs\File[] */
    public function getReports(): array
    {
        return $this->reports;
    }
}
