<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Upkeep;

use Magento\Framework\App\ResourceConnection;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Indexer\ConfigInterface;
use Magento\Framework\Indexer\IndexerRegistry;
use Magento\Framework\Indexer\StateInterface;
use Magento\Framework\Mview\ViewInterface;
use Storehand\Companion\Api\Data\Upkeep\Indexer;
use Storehand\Companion\Api\Data\Upkeep\Indexing;
use Storehand\Companion\Api\IndexersInterface;
use Storehand\Companion\Model\FinerRights;

class Indexers implements IndexersInterface
{
    private const LARGEST_BACKLOG_COUNTED = 100000;

    public function __construct(
        private readonly ConfigInterface $config,
        private readonly IndexerRegistry $registry,
        private readonly ResourceConnection $database,
        private readonly CronHistory $cron,
        private readonly FinerRights $rights,
    ) {
    }

    public function getList(): Indexing
    {
        return new Indexing(array_map($this->describe(...), $this->ids()), $this->cron->pulse());
    }

    public function invalidate(array $ids): bool
    {
        $this->rights->insistOn('Magento_Indexer::invalidate');
        if ($unknown = array_diff($ids, $this->ids())) {
            throw new InputException(__('There is no indexer "%1".', reset($unknown)));
        }
        // An indexer's own invalidate() spreads to others, differently in each release, so no preview could match.
        foreach (array_unique($ids) as $id) {
            $this->registry->get($id)->getState()->setStatus(StateInterface::STATUS_INVALID)->save();
        }
        return true;
    }

    /** @return string[] */
    private function ids(): array
    {
        return array_keys($this->config->getIndexers());
    }

    private function describe(string $id): Indexer
    {
        $indexer = $this->registry->get($id);
        $view = $indexer->isScheduled() ? $indexer->getView() : null;
        return new Indexer(
            id: $id,
            title: (string) $indexer->getTitle(),
            status: $indexer->getStatus(),
            updatedAt: $indexer->getState()->getUpdated() ?: null,
            dependsOn: array_values($this->config->getIndexer($id)['dependencies'] ?? []),
            scheduled: $view !== null,
            backlog: $view ? $this->backlog($view) : null,
            backlogStatus: $view?->getState()->getStatus(),
            backlogUpdatedAt: $view?->getState()->getUpdated() ?: null,
        );
    }

    /** Null if the changelog's table is missing. The changelog's own getList() would load every id. */
    private function backlog(ViewInterface $view): ?int
    {
        $connection = $this->database->getConnection();
        $table = $this->database->getTableName($view->getChangelog()->getName());
        if (!$connection->isTableExists($table)) {
            return null;
        }
        $waiting = $connection->select()
            ->distinct()
            ->from($table, $view->getChangelog()->getColumnName())
            ->where('version_id > ?', (int) $view->getState()->getVersionId())
            ->limit(self::LARGEST_BACKLOG_COUNTED);
        return (int) $connection->fetchOne($connection->select()->from($waiting, 'COUNT(*)'));
    }
}
