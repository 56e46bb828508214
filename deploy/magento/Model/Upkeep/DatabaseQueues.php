<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Upkeep;

use Magento\Framework\App\ResourceConnection;
use Storehand\Companion\Api\Data\Upkeep\Queue;
use Storehand\Companion\Model\OptionalModules;

/**
 * The message queues that Magento keeps in its database.
 */
class DatabaseQueues
{
    // New, in progress, and to be tried again.
    private const UNFINISHED = [2, 3, 5];

    public function __construct(
        private readonly ResourceConnection $database,
        private readonly OptionalModules $modules,
    ) {
    }

    /** @return Queue[] */
    public function withWork(): array
    {
        if (!$this->modules->has('Magento_MysqlMq')) {
            return [];
        }
        $connection = $this->database->getConnection();
        $waiting = $connection->select()
            ->from(
                ['message' => $this->database->getTableName('queue_message_status')],
                ['waiting' => 'COUNT(*)', 'oldest_at' => 'MIN(updated_at)']
            )
            ->join(['queue' => $this->database->getTableName('queue')], 'queue.id = message.queue_id', 'name')
            ->where('message.status IN (?)', self::UNFINISHED)
            ->group('queue.name');
        return array_map(
            fn (array $row) => new Queue($row['name'], (int) $row['waiting'], $row['oldest_at']),
            $connection->fetchAll($waiting)
        );
    }
}
