<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Cms;

use Magento\Cms\Api\BlockRepositoryInterface;
use Magento\Cms\Api\Data\BlockInterface;
use Magento\Cms\Api\Data\PageInterface;
use Magento\Cms\Api\PageRepositoryInterface;
use Magento\Cms\Model\ResourceModel\Block\Relation\Store\SaveHandler as BlockViews;
use Magento\Cms\Model\ResourceModel\Page\Relation\Store\SaveHandler as PageViews;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\DB\Select;
use Magento\Framework\EntityManager\MetadataPool;
use Magento\Framework\Exception\InputException;
use Magento\Store\Model\Store;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\CmsViewsInterface;
use Storehand\Companion\Api\Data\Cms\Placement;
use Storehand\Companion\Api\Data\Cms\PlacementList;
use Storehand\Companion\Model\Content\CachedPages;
use Storehand\Companion\Model\Content\Tables;
use Storehand\Companion\Model\OptionalModules;
use Zend_Db_Expr;

/**
 * Saves the views alone. Saving a whole page would also drop the redirects to it, in the views that it keeps.
 */
class CmsViews implements CmsViewsInterface
{
    private const INTERFACES = ['page' => PageInterface::class, 'block' => BlockInterface::class];

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly Tables $tables,
        private readonly MetadataPool $metadata,
        private readonly StoreManagerInterface $stores,
        private readonly PageRewrites $rewrites,
        private readonly CachedPages $cachedPages,
    ) {
    }

    public function getPages(SearchCriteriaInterface $searchCriteria): PlacementList
    {
        return $this->search('page', $searchCriteria);
    }

    public function getBlocks(SearchCriteriaInterface $searchCriteria): PlacementList
    {
        return $this->search('block', $searchCriteria);
    }

    public function setForPage(int $id, array $storeIds): Placement
    {
        $page = $this->modules->get(PageRepositoryInterface::class)->getById($id);
        $placement = $this->checked('page', new Placement($id, (string) $page->getIdentifier(), $storeIds));
        $page->setData('store_id', $placement->getStoreIds());
        $this->tables->inTransaction(function () use ($page): void {
            $this->modules->get(PageViews::class)->execute($page);
            $this->rewrites->follow($page);
        });
        $this->cachedPages->forget($page);
        return $placement;
    }

    public function setForBlock(int $id, array $storeIds): Placement
    {
        $block = $this->modules->get(BlockRepositoryInterface::class)->getById($id);
        $placement = $this->checked('block', new Placement($id, $block->getIdentifier(), $storeIds));
        $block->addData(['store_id' => $placement->getStoreIds(), 'stores' => $placement->getStoreIds()]);
        $this->tables->inTransaction(fn () => $this->modules->get(BlockViews::class)->execute($block));
        $this->cachedPages->forget($block);
        return $placement;
    }

    private function search(string $kind, SearchCriteriaInterface $criteria): PlacementList
    {
        $joined = $this->viewsOf($kind)->reset(Select::COLUMNS)->columns(new Zend_Db_Expr('GROUP_CONCAT(s.store_id)'));
        $columns = ['id' => "{$kind}_id", 'identifier', 'store_ids' => new Zend_Db_Expr("($joined)")];
        $fields = ['id' => "c.{$kind}_id", 'identifier' => 'c.identifier', 'store_id' => $this->viewsOf($kind)];
        [$rows, $total] = $this->tables->search($this->tables->select("cms_$kind", 'c', $columns), $criteria, $fields);
        $placements = array_map(
            fn (array $row) => new Placement(
                (int) $row['id'],
                (string) $row['identifier'],
                $this->ordered($row['store_ids'] === null ? [] : explode(',', $row['store_ids'])),
            ),
            $rows,
        );
        return new PlacementList($placements, $total);
    }

    private function viewsOf(string $kind): Select
    {
        $link = $this->metadata->getMetadata(self::INTERFACES[$kind])->getLinkField();
        return $this->tables->select("cms_{$kind}_store", 's', ['store_id'])->where("s.$link = c.$link");
    }

    private function checked(string $kind, Placement $wanted): Placement
    {
        $storeIds = $this->ordered($wanted->getStoreIds());
        if ($storeIds !== [Store::DEFAULT_STORE_ID]) {
            if (!$storeIds || array_diff($storeIds, array_keys($this->stores->getStores()))) {
                throw new InputException(__('Give the ids of existing store views, or 0 alone for all of them.'));
            }
        }
        $rival = $this->tables->select("cms_$kind", 'c', ["{$kind}_id"])
            ->where('c.identifier = ?', $wanted->getIdentifier())
            ->where("c.{$kind}_id <> ?", $wanted->getId())
            ->where("EXISTS ({$this->viewsOf($kind)->where('s.store_id IN (?)', $storeIds)})")
            ->query()->fetchColumn();
        if ($rival) {
            throw new InputException(__('The %1 %2 has the same identifier in one of these views.', $kind, $rival));
        }
        return new Placement($wanted->getId(), $wanted->getIdentifier(), $storeIds);
    }

    /**
     * @param array<int|string> $storeIds
     * @return int[]
     */
    private function ordered(array $storeIds): array
    {
        $storeIds = array_unique(array_map('intval', $storeIds));
        sort($storeIds);
        return $storeIds;
    }
}
