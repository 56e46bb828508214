<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Framework\App\ResourceConnection;
use Storehand\Companion\Model\OptionalModules;

/**
 * Reads admins straight from their tables: it happens on every request made for one, and no cache may delay it.
 */
class AdminRecords
{
    public function __construct(
        private readonly ResourceConnection $resource,
        private readonly OptionalModules $modules,
    ) {
    }

    /**
     * @return array{username: string, created: string, password: string, barred: ?string}|null
     */
    public function find(int $userId): ?array
    {
        $db = $this->resource->getConnection();
        $select = $db->select()
            ->from(
                ['u' => $this->resource->getTableName('admin_user')],
                ['username', 'created', 'password', 'is_active', 'lock_expires']
            )
            ->where('u.user_id = ?', $userId);
        if ($this->modules->has('Magento_Security')) {
            $expirations = $this->resource->getTableName('admin_user_expiration');
            $select->joinLeft(['e' => $expirations], 'e.user_id = u.user_id', ['expires_at']);
        }
        $row = $db->fetchRow($select);
        if (!$row) {
            return null;
        }
        $now = gmdate('Y-m-d H:i:s');
        return $row + ['barred' => match (true) {
            !$row['is_active'] => 'the account is inactive',
            isset($row['lock_expires']) && $row['lock_expires'] > $now => 'the account is locked',
            isset($row['expires_at']) && $row['expires_at'] <= $now => 'the account has expired',
            default => null,
        }];
    }
}
