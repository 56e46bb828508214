<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Upkeep;

use Magento\Cron\Model\ConfigInterface;
use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\App\DeploymentConfig;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\DB\Select;
use Storehand\Companion\Api\Data\Upkeep\CronJob;
use Storehand\Companion\Api\Data\Upkeep\CronPulse;
use Storehand\Companion\Model\Logs\Redactor;

/**
 * Reads cron_schedule. Only cron prunes that table, so the last run stays on record after cron has stopped.
 */
class CronHistory
{
    private const INDEX_JOBS = ['indexer_reindex_all_invalid', 'indexer_update_all_views'];
    private const MOST_JOBS = 1000;

    public function __construct(
        private readonly ResourceConnection $database,
        private readonly ConfigInterface $cron,
        private readonly ScopeConfigInterface $settings,
        private readonly DeploymentConfig $deployment,
        private readonly Redactor $redactor,
    ) {
    }

    public function pulse(): CronPulse
    {
        $connection = $this->database->getConnection();
        $lastRun = fn (): Select => $this->select(['MAX(COALESCE(finished_at, executed_at))']);
        return new CronPulse(
            enabled: (bool) $this->deployment->get('cron/enabled', 1),
            now: gmdate('Y-m-d H:i:s'),
            lastRunAt: $connection->fetchOne($lastRun()),
            lastIndexRunAt: $connection->fetchOne($lastRun()->where('job_code IN (?)', self::INDEX_JOBS)),
        );
    }

    /** @return CronJob[] */
    public function jobs(): array
    {
        $history = $this->history();
        $errors = $this->errors(array_filter(array_column($history, 'last_error_id')));
        $declared = $this->declared();
        $jobs = [];
        foreach (array_keys($declared + $history) as $code) {
            $row = $history[$code] ?? [];
            $error = $errors[$row['last_error_id'] ?? 0] ?? null;
            $jobs[] = new CronJob(
                code: (string) $code,
                group: $declared[$code]['group'] ?? null,
                schedule: $declared[$code]['schedule'] ?? null,
                succeeded: (int) ($row['succeeded'] ?? 0),
                failed: (int) ($row['failed'] ?? 0),
                missed: (int) ($row['missed'] ?? 0),
                pending: (int) ($row['pending'] ?? 0),
                lastSuccessAt: $row['last_success_at'] ?? null,
                lastFailureAt: $row['last_failure_at'] ?? null,
                lastMissAt: $row['last_miss_at'] ?? null,
                lastError: $error === null ? null : $this->redactor->firstLine($error),
                runningSince: $row['running_since'] ?? null,
            );
        }
        return $jobs;
    }

    /** @return array<string, array{group: string, schedule: ?string}> */
    private function declared(): array
    {
        $declared = [];
        foreach ($this->cron->getJobs() as $group => $jobs) {
            foreach ($jobs as $code => $job) {
                $configured = empty($job['config_path']) ? null : $this->settings->getValue($job['config_path']);
                $declared[$code] = ['group' => (string) $group, 'schedule' => $configured ?: $job['schedule'] ?? null];
            }
        }
        return $declared;
    }

    /** @return array<string, array<string, ?string>> */
    private function history(): array
    {
        $summary = $this->select([
            'job_code',
            'succeeded' => "SUM(status = 'success')",
            'failed' => "SUM(status = 'error')",
            'missed' => "SUM(status = 'missed')",
            'pending' => "SUM(status = 'pending')",
            'last_success_at' => "MAX(IF(status = 'success', finished_at, NULL))",
            'last_failure_at' => "MAX(IF(status = 'error', COALESCE(executed_at, scheduled_at), NULL))",
            'last_miss_at' => "MAX(IF(status = 'missed', scheduled_at, NULL))",
            'last_error_id' => "MAX(IF(status = 'error', schedule_id, NULL))",
            'running_since' => "MAX(IF(status = 'running', executed_at, NULL))",
        ]);
        return $this->database->getConnection()->fetchAssoc($summary->group('job_code')->limit(self::MOST_JOBS));
    }

    /**
     * @param string[] $ids
     * @return array<int, ?string>
     */
    private function errors(array $ids): array
    {
        $messages = $this->select(['schedule_id', 'messages'])->where('schedule_id IN (?)', $ids);
        return $ids ? $this->database->getConnection()->fetchPairs($messages) : [];
    }

    /** @param string[] $columns */
    private function select(array $columns): Select
    {
        $table = $this->database->getTableName('cron_schedule');
        return $this->database->getConnection()->select()->from($table, $columns);
    }
}
