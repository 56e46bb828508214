<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Api\CategoryRepositoryInterface;
use Magento\Catalog\Model\Category;
use Magento\Catalog\Model\CategoryRepository\PopulateWithValues;
use Magento\Catalog\Model\ResourceModel\Category as CategoryResource;
use Magento\Framework\Exception\InputException;
use Magento\Store\Model\Store;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\CategoryOverridesInterface;

class CategoryOverrides implements CategoryOverridesInterface
{
    private const REMOVABLE = ['name', 'is_active', 'include_in_menu'];

    public function __construct(
        private readonly CategoryRepositoryInterface $repository,
        private readonly CategoryResource $categories,
        private readonly PopulateWithValues $populate,
        private readonly StoredValues $stored,
        private readonly StoreManagerInterface $stores,
    ) {
    }

    public function getList(int $categoryId): array
    {
        $category = $this->repository->get($categoryId, Store::DEFAULT_STORE_ID);
        $link = (int) $category->getData($this->categories->getLinkField());
        return $this->stored->overrides(Category::ENTITY, (int) $category->getAttributeSetId(), $link);
    }

    public function useDefault(int $categoryId, array $attributeCodes): bool
    {
        $storeId = (int) $this->stores->getStore()->getId();
        if (!$storeId) {
            throw new InputException(__('Name a store view in the path.'));
        }
        if (!$attributeCodes || array_diff($attributeCodes, self::REMOVABLE)) {
            throw new InputException(__('Give one or more of %1.', implode(', ', self::REMOVABLE)));
        }
        $category = $this->repository->get($categoryId, $storeId);
        // This also empties every inherited value, which the save would otherwise copy into the view.
        $this->populate->execute($category, ['store_id' => $storeId] + array_fill_keys($attributeCodes, null));
        $this->categories->save($category);
        return true;
    }
}
